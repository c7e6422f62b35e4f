"""A question's key and its hash, by which questions are sorted into buckets and told apart."""

from collections.abc import Mapping
from typing import Any, NamedTuple

import numpy as np
import pyarrow as pa
from numpy.typing import NDArray

from ..support.arrays import run_starts, values
from .schema import IDENTITY, KEY

Hashes = NDArray[np.uint64]
Indices = NDArray[np.int64]

_SETTING = ("to_move", "player", "n", "passes", "kind")


def _mixed(words: Hashes) -> Hashes:
    """Scramble the bits with the finaliser of SplitMix64."""
    words = (words ^ (words >> 30)) * np.uint64(0xBF58476D1CE4E5B9)
    words = (words ^ (words >> 27)) * np.uint64(0x94D049BB133111EB)
    return np.asarray(words ^ (words >> 31), np.uint64)


def _setting(columns: Mapping[str, NDArray[Any]]) -> Hashes:
    to_move, player, n, passes, kind = (columns[name].astype(np.uint64) for name in _SETTING)
    return np.asarray((kind << 10) | (n << 3) | (passes << 2) | (player << 1) | to_move, np.uint64)


def key_table(columns: Mapping[str, NDArray[Any]]) -> pa.Table:
    """Return the keys with their hashes. The hash is part of the stored format, so it must never change."""
    hashes = _mixed(columns["black"] ^ _mixed(columns["white"] ^ _mixed(_setting(columns))))
    return pa.table({"hash": hashes, **columns}, KEY)


class Distinct(NamedTuple):
    """The distinct questions among some rows, numbered in the order of their hashes."""

    numbers: Indices  # of each row's question
    firsts: Indices  # each question's first row


def distinct(*tables: pa.Table) -> Distinct:
    """Number the distinct questions in the rows of all `tables` together. Each has IDENTITY's columns."""
    columns = {name: np.concatenate([values(rows, name) for rows in tables]) for name in IDENTITY.names}
    hashes, white, setting = columns["hash"], columns["white"], _setting(columns)
    order = np.argsort(hashes, kind="stable")
    is_new = run_starts(hashes[order])
    two_share_a_hash = (~is_new & (run_starts(white[order]) | run_starts(setting[order]))).any()
    if two_share_a_hash:
        order = np.lexsort((setting, white, hashes))
        is_new = run_starts(hashes[order]) | run_starts(white[order]) | run_starts(setting[order])
    numbers = np.empty(len(order), np.int64)
    numbers[order] = np.cumsum(is_new) - 1
    return Distinct(numbers, order[is_new])


def look_up(wanted: pa.Table, among: pa.Table) -> Indices:
    """Return, for each row of `wanted`, the first row of `among` that has its question, or -1."""
    numbers, firsts = distinct(among, wanted)
    rows = firsts[numbers[len(among) :]]
    return np.where(rows < len(among), rows, -1)
