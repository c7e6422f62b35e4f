"""Give boards their side and N from lines such as "Black to move", which may stand above or below them."""

from collections.abc import Iterable, Iterator, Sequence

from ..records import BadRecord, Game, Notes, ParseError, Position, Positions, Record, Unsure
from .remarks import Hint

Gaps = list[list[Hint]]  # the hints before each record, and after the last


def with_hints(items: Iterable[Record | Hint]) -> Iterator[Record]:
    """Yield the records, each with the side and the N that the hints around it give.

    No hint stands next to a `Positions`, and the boards just before and after it are like those within.
    """
    records: list[Record] = []
    gaps: Gaps = [[]]
    # Records need not be held back until there is a hint, or a record without a side of its own.
    is_streaming = True
    for item in items:
        if isinstance(item, Hint):
            gaps[-1].append(item)
            is_streaming = False
            continue
        if is_streaming and records:
            yield records.pop()
            gaps.pop()
        is_streaming &= not _lacks_side(item)
        records.append(item)
        gaps.append([])
    if not any(gaps) or not records:
        yield from records
        return
    if last := next((hint for hint in gaps[-1] if hint.bare), None):
        raise ParseError(
            f"{last.bare!r} below the board may be the side to move, or a move to be played; "
            "write 'Black to move' or 'White to move', or put % before it",
            last.line,
        )
    side_gaps = [[hint for hint in gap if hint.notes.to_move] for gap in gaps]
    n_gaps = [[hint for hint in gap if hint.notes.n] for gap in gaps]
    doubt = next((hint.notes.unsure for gap in gaps for hint in gap if hint.notes.unsure), None)
    sides, ns = _side_of_each(records, side_gaps), _n_of_each(records, n_gaps)
    for record, side, n in zip(records, sides, ns, strict=True):
        if isinstance(side, BadRecord):
            yield side
        else:
            yield from with_notes([record], side._replace(n=n, unsure=side.unsure or doubt))


def _lacks_side(record: Record) -> bool:
    return isinstance(record, Position) and record.to_move is None


def _side_of_each(records: Sequence[Record], gaps: Gaps) -> list[Notes | BadRecord]:
    """Return for each record what the hints say of its side, or an error if they contradict it."""
    found: list[Notes | BadRecord] = [Notes()] * len(records)
    for at, gap in enumerate(gaps):
        near = {index: records[index] for index in (at - 1, at) if 0 <= index < len(records)}
        own = {record.to_move if isinstance(record, Position) else None for record in near.values()}
        for hint in gap:
            if not hint.is_comment and own.isdisjoint([None, hint.notes.to_move]):
                found[max(near)] = BadRecord(
                    hint.line, "this line and its board name different sides to move"
                )
    if not any(map(_lacks_side, records)) or not any(gaps):
        return found
    # Only the ends of the file show which way its hints point.
    ends = [at for at, record in enumerate(records) if isinstance(record, BadRecord) or _lacks_side(record)]
    above, below = bool(gaps[ends[0]]), bool(gaps[ends[-1] + 1])
    if above == below and len(records) > 1:
        raise ParseError(
            "cannot tell if this side to move is for the board above or below; give one for every board",
            next(gap for gap in gaps if gap)[0].line,
        )
    nearest = None
    order = range(len(records))
    for at in order if above else reversed(order):
        hints = []
        if above:
            hints += gaps[at]
        if below:
            hints += gaps[at + 1]
        nearest = hints[0] if hints else nearest
        if len({hint.notes.to_move for hint in hints}) > 1 and _lacks_side(records[at]):
            found[at] = BadRecord(hints[0].line, "both sides are said to be to move")
        elif nearest and not isinstance(found[at], BadRecord):
            message = (
                f"cannot tell if the side to move in line {nearest.line} is for this board too; give it one"
            )
            side = nearest.notes.to_move
            found[at] = Notes(side) if hints else Notes(unsure=Unsure(message, side))
    return found


def _n_of_each(records: Sequence[Record], gaps: Gaps) -> list[str | None]:
    """Return each record's N as text, which `read_n` refuses if the hints leave it in doubt.

    One N above all boards is for all. Otherwise each board needs its own, all above or all below.
    """
    texts = [" or ".join(sorted({str(hint.notes.n) for hint in gap})) or None for gap in gaps]
    if not any(texts[1:]):
        return texts[:1] * len(records)
    if len(set(filter(None, texts))) == 1 and all(texts):
        return texts[1:]
    for own, other in ((texts[:-1], texts[-1]), (texts[1:], texts[0])):
        if all(own) and not other:
            return own
    return [f"line {next(gap for gap in gaps if gap)[0].line}'s, or another?"] * len(records)


def with_notes(records: Iterable[Record], notes: Notes, origin: str | None = None) -> Iterator[Record]:
    """Fill in what the records do not say. If the notes have an `origin`, no record may contradict them."""
    for record in records:
        if isinstance(record, BadRecord) or not any(notes):
            yield record
        elif not isinstance(record, Positions):
            yield _filled(record, notes, origin)
        elif filled := record.filled(notes, may_differ=origin is None):
            yield filled
        else:
            yield from with_notes(record.singly(), notes, origin)


def _filled(record: Position | Game, notes: Notes, origin: str | None) -> Record:
    """Return the record with its gaps filled from the notes, or an error if it contradicts `origin`."""
    # A game's own side is that of its start, and the notes could only mean that of its positions.
    fields = ("n", "rules", "player", "kind") if isinstance(record, Game) else Notes._fields
    own, given = ({name: getattr(each, name) for name in fields} for each in (record, notes))
    if origin:
        for name in ("to_move", "rules", "player", "kind"):
            if own.get(name) and given.get(name) not in (None, own[name]):
                return BadRecord(record.line, f"its {name} is {own[name]}, but {origin} says {given[name]}")
        if own["n"] and given["n"] and own["n"].partition(".")[0] != given["n"].partition(".")[0]:
            own["n"] = f"{own['n']}, or {given['n']} by the folder"
    return record._replace(**{name: own[name] or given[name] for name in fields})


def notes_of(hints: Sequence[Hint]) -> Notes:
    """Merge the hints of a title into notes for all the records that follow it."""
    # The title is judged as if it stood above one board that has no side.
    side_hints = [hint for hint in hints if hint.notes.to_move]
    (notes,) = _side_of_each([Position(None, "", None)], [side_hints, []])
    if isinstance(notes, BadRecord):
        notes = Notes(unsure=Unsure(f"{notes.message} from line {notes.line} on"))
    doubt = next((hint.notes.unsure for hint in hints if hint.notes.unsure), None)
    n = " or ".join(sorted({hint.notes.n for hint in hints if hint.notes.n}))
    return notes._replace(n=n or None, unsure=notes.unsure or doubt)
