"""64-bit words in code that is being generated, so that Python's operators can write instructions."""

from collections.abc import Callable
from dataclasses import dataclass
from typing import Any

from llvmlite import ir

WORD = ir.IntType(64)


@dataclass(frozen=True)
class Words:
    """One word, or a vector of them. Each operator emits an instruction, which works on every word alike."""

    builder: Any
    value: Any

    def _with(self, operation: Callable[[Any, Any], Any], other: "Words | int") -> "Words":
        return Words(self.builder, operation(self.value, value_of(other, self.value.type)))

    def __and__(self, other: "Words | int") -> "Words":
        return self._with(self.builder.and_, other)

    def __or__(self, other: "Words | int") -> "Words":
        return self._with(self.builder.or_, other)

    __ror__ = __or__

    def __sub__(self, other: "Words | int") -> "Words":
        return self._with(self.builder.sub, other)

    def __invert__(self) -> "Words":
        return Words(self.builder, self.builder.not_(self.value))

    def __lshift__(self, bits: "Words | int") -> "Words":
        return self._with(self.builder.shl, bits)

    def __rshift__(self, bits: "Words | int") -> "Words":
        return self._with(self.builder.lshr, bits)

    def only_if(self, left: "Words", comparison: str, right: "Words | int") -> "Words":
        """Clear the words for which the comparison is false. It is signed, since AVX2 has no other."""
        holds = self.builder.icmp_signed(comparison, left.value, value_of(right, self.value.type))
        return Words(self.builder, self.builder.select(holds, self.value, value_of(0, self.value.type)))


def value_of(words: Words | int, kind: Any) -> Any:
    """Return LLVM's value. A plain integer is repeated for every word of the type `kind`."""
    if isinstance(words, Words):
        return words.value
    return ir.Constant(kind, words if kind == WORD else [words] * kind.count)
