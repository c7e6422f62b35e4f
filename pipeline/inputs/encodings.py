"""Pick the encoding of a text that does not state one."""

import re
from collections.abc import Sequence
from itertools import islice

# With more candidates than these, the library is mostly wrong about texts as short as names.
_NAME_OF = {"utf_8": "utf-8", "cp1252": "windows-1252", "cp932": "shift_jis"}
# This matches a stretch that begins beyond ASCII. It ends at a blank, a digit or a mark such as a quotation
# mark, which none of the encodings uses within a character.
_BEYOND_ASCII = re.compile(rb"[\x80-\xff][\x40-\xff]*")
_CONTEXT_BYTES, _STRETCHES_TO_JUDGE_BY = 30, 2000


def encoding_of(blocks: Sequence[bytes]) -> str:
    if all(block.isascii() for block in blocks):
        return "utf-8"
    from charset_normalizer import from_bytes  # Most files are ASCII, and need not wait for this.

    # A file of boards is nearly all ASCII, so the library is shown only the parts that tell.
    data, sample, done = b"".join(blocks), [], 0
    for stretch in islice(_BEYOND_ASCII.finditer(data), _STRETCHES_TO_JUDGE_BY):
        sample.append(data[max(stretch.start() - _CONTEXT_BYTES, done) : stretch.end()])
        done = stretch.end()
    # The library takes a grid of symbols for a mess, so no reading is dropped for that.
    readings = from_bytes(b"\n".join(sample), cp_isolation=list(_NAME_OF), threshold=float("inf"))
    possible = [reading.encoding for reading in readings] or ["cp1252"]
    # Text in another encoding is hardly ever sound UTF-8, whatever looks more like a language.
    return _NAME_OF["utf_8" if "utf_8" in possible else possible[0]]
