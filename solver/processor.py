"""The processor that the code is compiled for, and the width of the vectors that the searches use on it."""

import os

import numba
from llvmlite import binding
from numba.core import codegen

_FEATURES = (
    codegen.get_host_cpu_features() if numba.config.CPU_FEATURES is None else numba.config.CPU_FEATURES
)
_FORCED_BITS = os.environ.get("DISCMAX_VECTOR_BITS", "")
if _FORCED_BITS not in ("", "128", "256"):
    raise ValueError(f"DISCMAX_VECTOR_BITS is 128 or 256, not {_FORCED_BITS!r}")

# Either width works on any processor, since LLVM splits a vector that is too wide.
VECTOR_BITS = int(_FORCED_BITS or (256 if "+avx2" in _FEATURES.split(",") else 128))
# Compiled code fits another process only if all of this is the same there.
TARGET = (
    binding.get_process_triple(),
    numba.config.CPU_NAME or binding.get_host_cpu_name(),
    _FEATURES,
    VECTOR_BITS,
    numba.__version__,
    binding.llvm_version_info,
)
