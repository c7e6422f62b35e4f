import subprocess
import sys

from tests.support.running import write_boards


def test_local_paths_load_no_s3_requests_and_s3_without_one_is_refused(here):
    write_boards()
    code = """
import sys, discmax
sys.modules["botocore"] = None
discmax.run("in.obf", "out", 1, quiet=True)
discmax.run("in.obf", "s3://bucket/out", 1)
"""
    done = subprocess.run([sys.executable, "-c", code], capture_output=True, text=True)
    assert (here / "out/positions").exists()
    assert done.stderr.endswith("Refused: s3:// needs discmax's extra `s3`: pip install '.[s3]'\n")
