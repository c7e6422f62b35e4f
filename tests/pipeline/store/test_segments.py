import numpy as np

from discmax.pipeline.files import StoragePath
from discmax.pipeline.store.answers import answers_of
from discmax.pipeline.store.segments import add_segment, by_bucket, read_segments, segments_in
from discmax.pipeline.store.shuffle import buckets
from tests.support import boards
from tests.support.questions import ask


def test_answers_that_come_in_any_order_are_found_in_their_buckets(here):
    answers = answers_of(np.concatenate([ask(boards.START, "black", n) for n in range(1, 21)]))
    add_segment(StoragePath.of("store"), answers.sort_by([("hash", "descending")]))
    ranges = buckets(20, 5)
    segments = by_bucket(segments_in(StoragePath.of("store")), ranges)
    assert sum(len(read_segments(*each)[0]) for each in zip(segments, ranges, strict=True)) == 20
