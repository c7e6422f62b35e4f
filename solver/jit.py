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
from numba.core import caching, codegen, compiler
from numba.core.ccallback import CFunc
from numba.core.compiler_lock import global_compiler_lock
from numpy.typing import NDArray

from .processor import TARGET

F = TypeVar("F", bound=Callable[..., Any])
Array = NDArray[Any]

_SOURCES = sorted(Path(__file__).parent.rglob("*.py"))
SOURCE_DIGEST = hashlib.sha256(b"".join(file.read_bytes() for file in _SOURCES)).hexdigest()[:16]

_TARGET_DIGEST = hashlib.sha256(repr(TARGET).encode()).hexdigest()[:8]

before_compiling = ContextVar[Callable[[], None]]("before_compiling", default=lambda: None)

# Compiled code allocates nothing, so it can do without reference counting.
_OPTIONS = {"_nrt": False, "error_model": "numpy", "no_cfunc_wrapper": True}


class _SourceCache(caching.FunctionCache):  # type: ignore[misc]
    """A cache named after all of solver/, the processor and the compiler.

    Numba's own misses edits to other modules. It also numbers its files with no lock, so two kinds of machine
    that share a home could get each other's code.
    """

    def __init__(self, function: Callable[..., Any]) -> None:
        super().__init__(function)
        name = f"{self._impl.filename_base}.{SOURCE_DIGEST}.{_TARGET_DIGEST}"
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


class _WithoutMachineCode:
    """Numba's code generator, except that it ignores the call that would write into a function's code."""

    def __init__(self, generator: Any) -> None:
        self._generator = generator

    def __getattr__(self, name: str) -> Any:
        return getattr(self._generator, name)

    def set_env(self, name: str, environment: Any) -> None:
        pass


class _InnerLibrary(codegen.JITCodeLibrary):  # type: ignore[misc]
    """The code of a function that Python never calls.

    Each entry links in all that it calls, optimises the whole and makes machine code of it. Numba would take
    those three steps for every inner function as well, which doubles the wait and serves nothing.
    """

    def __init__(self, generator: Any, name: str) -> None:
        super().__init__(generator, name)
        self._callees: dict[Any, None] = {}  # the libraries of all that it leads to, as an ordered set

    def add_linking_library(self, library: Any) -> None:
        library._ensure_finalized()
        # The linker takes only what is called so far, so each library must come after all its callers.
        for callee in (library, *getattr(library, "_callees", ())):
            self._callees.pop(callee, None)
            self._callees[callee] = None

    def _get_module_for_linking(self) -> Any:
        """Only an entry asks for this, so only now are the callees linked in, and each just once."""
        module = super()._get_module_for_linking().clone()
        for library in self._callees:
            module.link_in(codegen.JITCodeLibrary._get_module_for_linking(library), preserve=True)
        return module

    def _optimize_final_module(self) -> None:
        pass

    def _finalize_final_module(self) -> None:
        self._codegen, self._finalized = _WithoutMachineCode(self._codegen), True  # type: ignore[has-type]

    def get_pointer_to_function(self, name: str) -> int:
        self._ensure_finalized()
        return 0


class _InnerCompiler(compiler.Compiler):  # type: ignore[misc]
    def compile_extra(self, function: Callable[..., Any]) -> Any:
        self.state.library = _InnerLibrary(self.state.targetctx.codegen(), function.__qualname__)
        return super().compile_extra(function)


def _inner(function: F, is_inlined: bool) -> F:
    # Left unsaid, `forceinline` would be inherited from whichever caller is compiled first.
    options = {"no_cpython_wrapper": True, "forceinline": is_inlined, "pipeline_class": _InnerCompiler}
    return cast(F, numba.njit(**options, **_OPTIONS)(function))


def compiled(function: F) -> F:
    """Compile a function that only compiled code calls."""
    return _inner(function, is_inlined=False)


def inlined(function: F) -> F:
    """Compile a function that only compiled code calls, and merge it into its callers."""
    return _inner(function, is_inlined=True)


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
