"""How the solver is compiled, and how the compiled code is cached."""

import contextlib
import hashlib
import pickle
from collections.abc import Callable
from contextvars import ContextVar
from pathlib import Path
from typing import Any, TypeVar, cast

import numba
import numpy as np
from llvmlite import binding
from numba.core import caching
from numba.core.ccallback import CFunc
from numba.core.compiler_lock import global_compiler_lock
from numpy.typing import NDArray

F = TypeVar("F", bound=Callable[..., Any])
Array = NDArray[Any]

_SOURCES = sorted(Path(__file__).parent.rglob("*.py"))
SOURCE_DIGEST = hashlib.sha256(b"".join(file.read_bytes() for file in _SOURCES)).hexdigest()[:16]

before_compiling = ContextVar[Callable[[], None]]("before_compiling", default=lambda: None)

# Compiled code allocates nothing, so it can do without reference counting.
_OPTIONS = {"_nrt": False, "error_model": "numpy", "no_cfunc_wrapper": True}


class _SourceCache(caching.FunctionCache):  # type: ignore[misc]
    """A cache named after a hash of all of solver/, since Numba's own misses edits to other modules."""

    def __init__(self, function: Callable[..., Any]) -> None:
        super().__init__(function)
        name = f"{self._impl.filename_base}.{SOURCE_DIGEST}"
        self._cache_file = caching.IndexDataCacheFile(self._cache_path, name, SOURCE_DIGEST)

    def load_overload(self, signature: Any, context: Any) -> Any:
        try:
            return super().load_overload(signature, context)
        except (EOFError, pickle.UnpicklingError):  # A crash cut the file short, so compile again.
            with contextlib.suppress(OSError):
                self.flush()
        except OSError:
            pass
        return None

    @property
    def has_entries(self) -> bool:
        return Path(self._cache_file._index_path).exists()

    def save_overload(self, signature: Any, data: Any) -> None:
        with contextlib.suppress(OSError):  # If the disk is full, the next process compiles again.
            super().save_overload(signature, data)


def entry(function: F) -> F:
    """Compile a function that Python calls. It is cached together with all that it calls."""
    dispatcher = numba.njit(nogil=True, **_OPTIONS)(function)
    with contextlib.suppress(RuntimeError):  # There may be nowhere to write a cache.
        dispatcher._cache = _SourceCache(function)
    return cast(F, dispatcher)


def is_cached(function: Any) -> bool:
    """Say whether another process would load this entry, rather than compile it."""
    return bool(getattr(function._cache, "has_entries", False))


def expect_a_call(function: Any) -> None:
    """Call the `before_compiling` hook if this entry has yet to be compiled, which takes seconds."""
    if not is_cached(function) and not function.signatures:
        before_compiling.get()()


def compiled(function: F) -> F:
    """Compile a function that only compiled code calls."""
    # Left unsaid, `forceinline` would be inherited from whichever caller is compiled first.
    return cast(F, numba.njit(no_cpython_wrapper=True, forceinline=False, **_OPTIONS)(function))


def inlined(function: F) -> F:
    """Compile a function that only compiled code calls, and merge it into its callers."""
    return cast(F, numba.njit(no_cpython_wrapper=True, forceinline=True, **_OPTIONS)(function))


class Separate:
    """A large function that compiled code calls by name, once it is loaded.

    Numba would otherwise generate its code again for every function that leads to a call of it.
    """

    def __init__(self, function: Callable[..., None], *argument_types: Any) -> None:
        self._compiled = CFunc(
            function, (argument_types, numba.void), {}, dict(_OPTIONS, no_cfunc_wrapper=False)
        )
        with contextlib.suppress(RuntimeError):  # There may be nowhere to write a cache.
            self._compiled._cache = _SourceCache(function)
        self.call = numba.types.ExternalFunction(f"discmax_{function.__name__}", numba.void(*argument_types))

    def load(self) -> None:
        with global_compiler_lock:
            if not self._compiled.address:
                self._compiled.compile()
                binding.add_symbol(self.call.symbol, self._compiled.address)


def array_of(kind: str | np.dtype[np.void], *shape: int) -> Any:
    """Return the type of an array field, for `Annotated[Array, ...]` in a class given to `record_type`."""
    return np.dtype((kind, shape))


def record_type(protocol: type) -> np.dtype[np.void]:
    """Return a record type whose fields are the class's attributes. Compiled code reads them as such."""
    fields = [
        (name, getattr(kind, "__metadata__", [kind])[0]) for name, kind in protocol.__annotations__.items()
    ]
    return np.dtype(fields, align=True)
