"""Give boards their side and N from lines such as "Black to move", which may stand above or below them."""

from collections.abc import Iterable, Iterator, Sequence

from pipeline.inputs.formats.leftovers import Remark
from pipeline.inputs.formats.records import (
    Fault,
    Game,
    Notes,
    Position,
    Positions,
    Record,
    Unreadable,
    Unsure,
)

Gaps = list[list[Remark]]  # the remarks before each record, and after the last


def with_remarks(items: Iterable[Record | Remark]) -> Iterator[Record]:
    """No remark stands next to `Positions`, and the boards at its two ends are like those within."""
    records: list[Record] = []
    gaps: Gaps = [[]]
    may_pass = True  # so far there was no remark, and every record had its own side
    for item in items:
        if isinstance(item, Remark):
            gaps[-1].append(item)
            may_pass = False
            continue
        if may_pass and records:
            yield records.pop()
            gaps.pop()
        may_pass &= not _lacks_side(item)
        records.append(item)
        gaps.append([])
    if not any(gaps) or not records:
        yield from records
        return
    side_gaps = [[remark for remark in gap if remark.notes.to_move] for gap in gaps]
    n_gaps = [[remark for remark in gap if remark.notes.n] for gap in gaps]
    doubt = next((remark.notes.unsure for gap in gaps for remark in gap if remark.notes.unsure), None)
    sides, ns = _sides(records, side_gaps), _ns(records, n_gaps)
    for record, side, n in zip(records, sides, ns, strict=True):
        notes = side if isinstance(side, Fault) else side._replace(n=n, unsure=side.unsure or doubt)
        yield from [notes] if isinstance(notes, Fault) else with_notes([record], notes)


def _lacks_side(record: Record) -> bool:
    return isinstance(record, Position) and record.to_move is None


def _sides(records: Sequence[Record], gaps: Gaps) -> list[Notes | Fault]:
    found: list[Notes | Fault] = [Notes()] * len(records)
    for at, gap in enumerate(gaps):
        near = {index: records[index] for index in (at - 1, at) if 0 <= index < len(records)}
        own = {record.to_move if isinstance(record, Position) else None for record in near.values()}
        for remark in gap:
            if not remark.is_comment and own.isdisjoint([None, remark.notes.to_move]):
                found[max(near)] = Fault(remark.line, "this line and its board name different sides to move")
    if not any(map(_lacks_side, records)) or not any(gaps):
        return found
    # Only the ends of the file show which way its remarks point.
    ends = [at for at, record in enumerate(records) if isinstance(record, Fault) or _lacks_side(record)]
    above, below = bool(gaps[ends[0]]), bool(gaps[ends[-1] + 1])
    if above == below and len(records) > 1:
        raise Unreadable(
            "cannot tell if this side to move is for the board above or below; give one for every board",
            next(gap for gap in gaps if gap)[0].line,
        )
    nearest = None
    for at in range(len(records))[:: 1 if above else -1]:
        remarks = gaps[at] * above + gaps[at + 1] * below
        nearest = remarks[0] if remarks else nearest
        if len({remark.notes.to_move for remark in remarks}) > 1 and _lacks_side(records[at]):
            found[at] = Fault(remarks[0].line, "both sides are said to be to move")
        elif nearest and not isinstance(found[at], Fault):
            message = (
                f"cannot tell if the side to move in line {nearest.line} is for this board too; give it one"
            )
            side = nearest.notes.to_move
            found[at] = Notes(side) if remarks else Notes(unsure=Unsure(message, side))
    return found


def _ns(records: Sequence[Record], gaps: Gaps) -> list[str | None]:
    """One N above all boards is for all. Otherwise each needs its own, all above or all below."""
    texts = [" or ".join(sorted({str(remark.notes.n) for remark in gap})) or None for gap in gaps]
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
        if isinstance(record, Fault) or not any(notes):
            yield record
        elif not isinstance(record, Positions):
            yield _filled(record, notes, origin)
        elif filled := record.filled(notes, may_differ=origin is None):
            yield filled
        else:
            yield from with_notes(record.singly(), notes, origin)


def _filled(record: Position | Game, notes: Notes, origin: str | None) -> Record:
    # A game's own side is that of its start, and the notes could only mean that of its positions.
    fields = ("n", "rules", "player") if isinstance(record, Game) else Notes._fields
    own, given = ({name: getattr(each, name) for name in fields} for each in (record, notes))
    for name in ("to_move", "rules", "player") if origin else ():
        if own.get(name) and given.get(name) not in (None, own[name]):
            return Fault(record.line, f"its {name} is {own[name]}, but {origin} says {given[name]}")
    if origin and own["n"] and given["n"] and own["n"].partition(".")[0] != given["n"].partition(".")[0]:
        own["n"] = f"{own['n']}, or {given['n']} by the folder"
    return record._replace(**{name: own[name] or given[name] for name in fields})


def notes_of(remarks: Sequence[Remark]) -> Notes:
    """Of a title, which speaks of all that follows."""
    (notes,) = _sides([Position(None, "", None)], [[each for each in remarks if each.notes.to_move], []])
    if isinstance(notes, Fault):
        notes = Notes(unsure=Unsure(f"{notes.message} from line {notes.line} on"))
    doubt = next((remark.notes.unsure for remark in remarks if remark.notes.unsure), None)
    n = " or ".join(sorted({remark.notes.n for remark in remarks if remark.notes.n}))
    return notes._replace(n=n or None, unsure=notes.unsure or doubt)
