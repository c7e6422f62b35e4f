"""`discmax verify`: which options go together."""

from ..compute.pool import check_workers_fit, cluster_to_join
from ..files import StoragePath
from ..options.parsers import parse_time_limit, parse_workers
from ..support.errors import Refused
from ..tables.folder import check_output_folder
from ..tables.row_choice import RowChoice
from ..verify import BRUTE_FORCE_SAMPLE, verify
from ..verify.deep import Deep
from ..verify.findings import Findings


def findings_of(
    out: str,
    sample: int | None,
    seed: int,
    deep: bool,
    everything: bool,
    rows: RowChoice,
    time_limit: float | None,
    certificates: str | None,
    workers: int | None,
    address: str | None,
) -> Findings:
    if not deep:
        if everything or rows != RowChoice() or {time_limit, certificates, workers, address} != {None}:
            raise Refused("without --deep, verify takes only --sample and --seed")
        return verify(out, BRUTE_FORCE_SAMPLE if sample is None else sample, seed)
    if everything and sample is not None:
        raise Refused("give --sample or --all, not both")
    folder = None if certificates is None else StoragePath.of(certificates)
    if folder:
        check_output_folder(folder)
    workers, address = parse_workers(workers), cluster_to_join(address)
    check_workers_fit(workers, address)
    size = Deep.sample if sample is None and not everything else sample
    asked = Deep(rows, size, parse_time_limit(time_limit) or Deep.time_limit, folder, workers, address)
    return verify(out, BRUTE_FORCE_SAMPLE if sample is None else min(sample, BRUTE_FORCE_SAMPLE), seed, asked)
