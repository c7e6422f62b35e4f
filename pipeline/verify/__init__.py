"""`discmax verify`: check a result folder without trusting the search."""

import pandas as pd
import pyarrow as pa
import pyarrow.parquet as pq

from pipeline.errors import Refused
from pipeline.settings import PathLike
from pipeline.store.folder import Folder
from pipeline.store.schema import SCHEMAS
from pipeline.verify.brute_force import check_sample
from pipeline.verify.consistency import check_counts, check_tables, well_formed
from pipeline.verify.findings import Findings
from pipeline.verify.replay import check_lines


def verify(out: PathLike, sample: int = 50, seed: int = 0) -> Findings:
    folder, findings = Folder.with_results(out), Findings()
    if sample < 0 or not 0 <= seed < 2**32:
        raise Refused("--sample and --seed are whole numbers from 0 to 4 billion")
    if folder.in_use():
        raise Refused(f"a run is writing {out}; verify it when that has ended")
    tables = {name: rows for name in SCHEMAS if (rows := _read(folder, name, findings)) is not None}
    if findings.faults:
        findings.not_checked.append("any row, since the tables are not all there")
        return findings
    findings.checked.append(f"all {len(tables)} tables open, and have their columns")
    last_run = tables["runs"].iloc[-1] if len(tables["runs"]) else None
    if last_run is not None and last_run.finished:
        check_counts(tables, {str(name): value for name, value in last_run.items()}, findings)
    else:
        findings.not_checked.append("that every row is there: the last run did not finish")
    check_tables(tables, findings)
    positions = tables["positions"][well_formed(tables["positions"])]
    check_lines(positions, tables["moves"], findings)
    check_sample(positions, tables["moves"], sample, seed, findings)
    findings.not_checked.append("that the boards are those in the input files, which are not read")
    return findings


def _read(folder: Folder, name: str, findings: Findings) -> pd.DataFrame | None:
    """Every part, as pandas would take them, with the types that they ought to have."""
    schema, parts = SCHEMAS[name], []
    for path in folder.parts(name):
        try:
            with path.open("rb") as stream:
                parts.append(pq.ParquetFile(stream).read().select(schema.names).cast(schema))
        except (pa.ArrowException, OSError, KeyError) as error:
            findings.faults.append(f"{name}: {path.name} is not a sound part of this table: {error}")
            return None
    if not parts:
        findings.faults.append(f"{name}: the table has no part; running the job again writes it")
        return None
    rows: pd.DataFrame = pa.concat_tables(parts).replace_schema_metadata(schema.metadata).to_pandas()
    return rows
