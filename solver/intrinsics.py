"""Processor instructions that Numba has no name for. LLVM picks the best form for each machine."""

from collections.abc import Callable
from typing import Any, cast

import numpy as np
from llvmlite import ir
from numba import types
from numba.extending import intrinsic

Bits = np.uint64
signed = cast(
    Callable[[Any], int], np.int64
)  # compiled code has to be told, where it reads an unsigned field


def _instruction(result: Any, emit: Callable[[Any, Any], Any]) -> Callable[[Bits], Any]:
    def typed(_context: Any, _bits: Any) -> Any:
        return result(types.uint64), lambda _context, builder, _signature, args: emit(builder, args[0])

    return cast(Callable[[Bits], Any], intrinsic(typed))


_NEVER_ZERO = ir.Constant(ir.IntType(1), 1)

count: Callable[[Bits], int] = _instruction(types.int64, lambda builder, bits: builder.ctpop(bits))
# The next two are undefined for zero.
lowest: Callable[[Bits], int] = _instruction(
    types.int64, lambda builder, bits: builder.cttz(bits, _NEVER_ZERO)
)
leading_zeros: Callable[[Bits], int] = _instruction(
    types.int64, lambda builder, bits: builder.ctlz(bits, _NEVER_ZERO)
)
