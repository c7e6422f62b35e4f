"""`python -m discmax` is the same as the `discmax` command."""

from .pipeline.process import main

if __name__ == "__main__":
    main()
