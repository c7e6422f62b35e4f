"""Measure how soon, and in how much memory, small archives that unpack to 10 GiB are refused."""

import zipfile

from benchmarks.harness import DISCMAX, measure
from tests.support import boards
from tests.support.forms import PACKERS
from tests.support.scratch import fresh_folder

PIECE = f"{boards.START} X\n".encode() * 2**18
PIECES = 10 * 2**30 // len(PIECE) + 1


def main() -> None:
    folder = fresh_folder()
    for suffix, pack in PACKERS.items():  # Each of these formats may hold several streams, end to end.
        (folder / f"bomb.obf{suffix}").write_bytes(pack(PIECE) * PIECES)
    with zipfile.ZipFile(folder / "bomb.zip", "w", zipfile.ZIP_DEFLATED) as archive:
        for number in range(PIECES):
            archive.writestr(f"{number}.obf", PIECE)
    for path in sorted(folder.iterdir()):
        cost = measure(DISCMAX, "run", path, "-n", 1, "-o", fresh_folder(), expected_status=1)
        print(f"{path.name}, {path.stat().st_size / 1e6:.1f} MB: {cost}", flush=True)


if __name__ == "__main__":
    main()
