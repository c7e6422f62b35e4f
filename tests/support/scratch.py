"""These temporary files last as long as the process, so tests and benchmarks can both use them."""

import tempfile
from pathlib import Path

_scratch = tempfile.TemporaryDirectory()
SCRATCH = Path(_scratch.name)


def fresh_folder() -> Path:
    return Path(tempfile.mkdtemp(dir=SCRATCH))


def write_obf(boards: list[bytes]) -> Path:
    path = fresh_folder() / "positions.obf"
    path.write_bytes(b"".join(board + b" X;\n" for board in boards))
    return path
