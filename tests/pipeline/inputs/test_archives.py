"""What is read from an archive, and which archives are refused."""

import importlib
from pathlib import Path

import pytest

import discmax
from discmax.pipeline.inputs import document
from tests.support import forms, writers
from tests.support.forms import T, read
from tests.support.running import cli, table

pytestmark = pytest.mark.usefixtures("here")


@pytest.mark.parametrize("names_inside", [False, True])
def test_the_members_of_a_zip(names_inside):
    names = {
        "WTHOR.JOU": bytes(16) + b"Ann".ljust(20, b"\0"),
        "WTHOR.TRN": bytes(16 + 26) + b"Open".ljust(26, b"\0"),
    }
    members = {
        "WTH_2025.wtb": writers.wthor(writers.random_games(1, 2)),
        "__MACOSX/._WTH_2025.wtb": "x",
        "LICENSE": "x",
    }
    Path("in").mkdir()
    Path("in/games.zip").write_bytes(forms.zipped(members | names if names_inside else members))
    for name, data in {} if names_inside else names.items():
        Path("in", name).write_bytes(data)
    summary = discmax.run("in", "out", 1, plies=2)
    assert (summary.files, summary.skipped_files, summary.errors) == (1, 1, 0)
    assert table("out", "games").iloc[1][["source", "black", "event"]].tolist() == [
        "in/games.zip/WTH_2025.wtb",
        "Ann",
        "Open",
    ]
    assert cli("solve", "in/games.zip", "-n", 1, "--plies", 0).stdout == "4\n4\n"
    Path("in/games.zip").write_bytes(b"PK")
    with pytest.raises(discmax.Refused, match=r"games\.zip"):
        discmax.run("in", "out", 1, plies=2)


LINE = f"{T} O\n".encode()


@pytest.mark.parametrize(
    ("name", "data", "cause"),
    [
        *((f"a.obf{suffix}", pack(LINE * 2000), "larger than") for suffix, pack in forms.PACKERS.items()),
        *(
            (f"a.obf{suffix}", pack(LINE * 20)[:-9], f"not a sound {suffix}")
            for suffix, pack in forms.PACKERS.items()
        ),
        ("a.zip", forms.zipped({"a.obf": LINE * 2000}), "larger than"),
        ("a.xlsx", forms.workbook(A=[["x" * 30000]] * 5), "larger than"),
        ("a.zip", forms.zipped({"b.zip": forms.zipped({"a.obf": LINE})}), "inside an archive"),
        ("a.zip", forms.zipped({"a.obf.gz": forms.PACKERS[".gz"](LINE)}), "inside an archive"),
        ("a.tar.gz", forms.PACKERS[".gz"](LINE), "inside an archive"),
        ("a.zip", forms.zipped({}), "holds no file"),
    ],
    ids=lambda value: value if isinstance(value, str) else "",
)
def test_an_archive_that_is_refused(name, data, cause, monkeypatch):
    for module in (document, importlib.import_module("discmax.pipeline.inputs.tables.xlsx")):
        monkeypatch.setattr(module, "MAX_FILE_BYTES", 100_000)
    Path(name).write_bytes(data)
    found, (message,) = read(name)
    assert (found, cause in message) == ([], True), message


def test_a_zip_of_many_members_is_limited_as_a_whole(monkeypatch):
    monkeypatch.setattr("discmax.pipeline.inputs.archives.MAX_FILE_BYTES", 2**20)
    Path("a.zip").write_bytes(forms.zipped({f"{number}.obf": LINE * 10_000 for number in range(4)}))
    found, (message,) = read("a.zip")
    assert (found, "the archive unpacks to 2 MiB" in message) == ([], True)
