"""Runs wefft_solvers on small cases: solvers.py PLATFORM PEERS_BUILT COMMAND..."""

import json
import os
import re
import subprocess
import sys
import tempfile
from pathlib import Path

INVALID, UNSUPPORTED, SKIPPED = 1, 2, 77

platform, built, command = sys.argv[1], sys.argv[2].split(","), sys.argv[3:]
with_fftw = platform == "host" and "fftw-mpi" in built


def run(*arguments):
    words = [*command, "--platform", platform, "--repeats", "2", *arguments]
    return subprocess.run(words, capture_output=True, text=True, check=False)


def timed_ways(bound, *arguments):
    """The number of verified and timed ways in each row."""
    result = run(*arguments)
    may_skip = platform == "cuda" and os.environ.get("WEFFT_REQUIRE_GPU") != "1"
    if result.returncode == UNSUPPORTED and may_skip:
        print("skipped:", result.stderr)
        sys.exit(SKIPPED)
    assert result.returncode == 0, result
    rows = {}
    for table in result.stdout.strip().split("\n\n"):
        ways = re.findall(r" (\d+\.\d{3}) +(\d+\.\d{3}) +(\d+\.\d\d) +(\S+)  ", table)
        assert ways[0][2] == "1.00", table
        for median, least, _, error in ways:
            assert 0 < float(least) <= float(median) and float(error) < bound, table
        rows[table.split()[0]] = len(ways)
    return rows


with tempfile.TemporaryDirectory() as folder:
    wisdom = Path(folder, "wisdom")
    found = timed_ways(1e-14, "--size", "10", "--wisdom", wisdom)
    assert (wisdom.exists() and "rdft" in wisdom.read_text()) == with_fftw
ways = 4 if platform == "cuda" else 2
pairs = {f"{row}=10": ways for row in ("modes", "convolve", "convolve-complex")}
# On several ranks, a nonlinear term has no way by cuFFT.
pairs |= {"nonlinear=10": 4 if with_fftw else 2, "gradient=10": 2}
assert found == {**pairs, "batch=10": 2, "cosine=10": 4 if with_fftw else 2}, found

words = ["convolve-complex=7", "convolve=2", "modes=5", "cosine=5", "--type", "f32", "--no-fftw"]
result = run(*words, "--json")
assert result.returncode == 0, result
rows = [json.loads(line) for line in result.stdout.splitlines()]
found = {f"{row['row']}={row['size']}": len(row["entries"]) for row in rows}
assert found == {**dict.fromkeys(words[:3], ways), "cosine=5": 2}, found
for entry in (entry for row in rows for entry in row["entries"]):
    assert 0 < entry["least"] <= entry["median"] <= entry["most"] and entry["error"] < 5e-6, entry

refusal = run("batch=4", "cosines")
assert refusal.returncode == INVALID and "unknown row 'cosines'" in refusal.stderr, refusal
assert "batch=4" not in refusal.stdout, refusal
