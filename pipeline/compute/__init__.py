"""What runs next, and where."""

import logging

# In a notebook, merely importing Ray would ask for ipywidgets.
logging.getLogger("ray.widgets.util").setLevel(logging.WARNING)
