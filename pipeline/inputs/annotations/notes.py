"""Give records what a title, a hint or a folder's name says about them."""

from collections.abc import Iterable, Iterator, Sequence

from ..batch import Batch, Statement
from ..records import Notes, Unsure
from .remarks import Hint

BOTH_SIDES = "both sides are said to be to move"


def with_notes(batches: Iterable[Batch], notes: Notes, origin: str | None = None) -> Iterator[Batch]:
    """Fill in what the records do not say. If the notes have an `origin`, no record may contradict them."""
    for batch in batches:
        yield batch.restated(lambda statement: filled(statement, notes, origin)) if any(notes) else batch


def filled(statement: Statement, notes: Notes, origin: str | None = None) -> Statement:
    """Return the statement with its gaps filled from the notes, or an error if it contradicts `origin`."""
    if statement.error:
        return statement
    # A game's own side is that of its start, and the notes could only mean that of its positions.
    fields = ("n", "rules", "player", "kind") if statement.is_game else Notes._fields
    own, given = ({name: getattr(each, name) for name in fields} for each in (statement, notes))
    if origin:
        for name in ("to_move", "rules", "player", "kind"):
            if own.get(name) and given.get(name) not in (None, own[name]):
                return Statement(error=f"its {name} is {own[name]}, but {origin} says {given[name]}")
        if own["n"] and given["n"] and own["n"].partition(".")[0] != given["n"].partition(".")[0]:
            own["n"] = f"{own['n']}, or {given['n']} by the folder"
    return statement._replace(**{name: own[name] or given[name] for name in fields})


def notes_of(hints: Sequence[Hint]) -> Notes:
    """Merge the hints of a title into notes for all the records that follow it."""
    about_the_side = [hint for hint in hints if hint.notes.to_move]
    sides = {hint.notes.to_move for hint in about_the_side}
    unsure = next((hint.notes.unsure for hint in hints if hint.notes.unsure), None)
    if len(sides) > 1:
        unsure = Unsure(f"{BOTH_SIDES} from line {about_the_side[0].line} on")
    return Notes(sides.pop() if len(sides) == 1 else None, n_among(hints), unsure=unsure)


def n_among(hints: Iterable[Hint]) -> str | None:
    """Return the N that the hints give. Several are joined by "or", so that they are refused as an N."""
    return " or ".join(sorted({hint.notes.n for hint in hints if hint.notes.n})) or None
