"""The kinds of question. Each is a folder: its `Kind` record, and the three modules of `protocols.py`.

The records need nothing of the solver, so `verify` can use them too.
"""

from collections.abc import Set

from ..options.table import Option
from ..support.errors import Refused
from ..support.wording import worded
from .kind import Kind
from .maximum import MAXIMUM
from .perfect import PERFECT_PLAY
from .wipe_out import FASTEST_WIPE_OUT

# The store keeps a kind's place in this list, so a new one goes last.
KINDS = {kind.name: kind for kind in (MAXIMUM, PERFECT_PLAY, FASTEST_WIPE_OUT)}
KIND_NAMES = tuple(KINDS)
DEFAULT_KIND = MAXIMUM


def kind_chosen_by(switches: Set[Option]) -> Kind:
    chosen = [kind for kind in KINDS.values() if kind.switch in switches]
    if len(chosen) > 1:
        raise Refused(worded("{} does not go with {}", chosen[1].as_given, chosen[0].as_given))
    return chosen[0] if chosen else DEFAULT_KIND


def number_of(kind: Kind) -> int:
    """Return the number by which the store knows this kind."""
    return KIND_NAMES.index(kind.name)


def kind_numbered(number: int) -> Kind:
    return KINDS[KIND_NAMES[number]]
