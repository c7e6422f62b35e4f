"""Write a picture or a report where the user asked for it."""

from pathlib import Path

from pipeline.errors import Refused
from pipeline.settings import local_path
from pipeline.store.folder import refuse_inside_a_table, replacing


def destination(name: str, *suffixes: str) -> Path:
    """The suffix is required, so that a slip cannot replace a file of another kind."""
    path = Path(local_path(name))
    if path.suffix.lower() not in suffixes:
        raise Refused(f"the file's name must end in {suffixes[0]}, which {name} does not")
    refuse_inside_a_table(path)
    return path


def save(path: Path, text: str) -> None:
    try:
        path.parent.mkdir(parents=True, exist_ok=True)
        with replacing(path) as stream:
            stream.write(text.encode())
    except OSError as error:
        raise Refused(f"cannot write {path}: {error.strerror}") from error
