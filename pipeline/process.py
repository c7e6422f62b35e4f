"""The start and the end of the `discmax` process: signals, the terminal's encoding, and exit statuses."""

import gc
import io
import os
import signal
import stat
import sys

from .support.errors import ON_WINDOWS, Failed, Refused, Stopped
from .support.log import fail
from .support.terminal import note
from .support.wording import as_the_command

_OBJECTS_BETWEEN_COLLECTIONS = 50_000  # Python's default of 700 makes imports a tenth slower.


def _has_input() -> bool:
    """Say whether standard input is a file or a pipe, rather than a terminal."""
    return sys.stdin is not None and stat.S_IFMT(os.fstat(0).st_mode) in (stat.S_IFREG, stat.S_IFIFO)


@as_the_command()
def main() -> None:
    if sys.platform == "win32":
        note(ON_WINDOWS)
        sys.exit(2)
    from .support.interrupts import listening  # It names signals that Windows lacks.

    if isinstance(sys.stdout, io.TextIOWrapper):  # A label may have letters that the terminal lacks.
        sys.stdout.reconfigure(errors="backslashreplace")
    gc.set_threshold(_OBJECTS_BETWEEN_COLLECTIONS)
    signal.signal(signal.SIGINT, signal.SIG_DFL)  # A Ctrl-C while Python shuts down then prints no traceback.
    try:
        with listening() as interrupts:
            from .cli import app  # Importing it here catches a signal during the imports too.

            is_completing = "_DISCMAX_COMPLETE" in os.environ
            if not sys.argv[1:] and not is_completing and _has_input():
                raise Refused("to answer the boards on standard input, use `discmax solve`; or see --help")
            try:
                app(prog_name="discmax")
            except SystemExit as ending:
                if ending.code == Stopped().exit_status:  # Typer exits so, whatever the signal was.
                    interrupts.check()
                raise
    except Stopped as stop:
        sys.exit(stop.exit_status)
    except Refused as error:
        note(f"discmax: {error}")
        sys.exit(2)
    except (Failed, OSError) as error:
        fail(f"discmax: {error}")
        sys.exit(1)
    finally:
        gc.freeze()  # Otherwise Python would look through all its libraries' objects once more as it ends.
