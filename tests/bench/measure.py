"""Runs scripts/measure on tiny arrays: measure.py SCRIPTS_FOLDER BUILD_FOLDER LAUNCHER..."""

import json
import os
import re
import subprocess
import sys
import tempfile
from pathlib import Path

scripts, build, launcher = Path(sys.argv[1]), sys.argv[2], sys.argv[3:]

# A launcher that notes what it is asked for, and runs the host's cases on small arrays.
SHRINKER = """
import re, subprocess, sys
from pathlib import Path
asked = sys.argv[1:]
with Path(__file__).with_suffix(".log").open("a") as log:
    print(*asked, file=log)
if "cuda" not in asked:
    words = [word for word in asked if not re.fullmatch(r"\\d+(x\\d+)+", word)]
    sizes = ["8x8x8", "--contenders", "wefft,copies"] if words != asked else ["--size", "8"]
    if "--seed" in asked:
        sizes = ["--sizes", "6-8", "--draws", "1-2"]
    sys.exit(subprocess.run([*{launcher!r}, *words[1:], *sizes]).returncode)
"""


def run(*words, **environment):
    environment = {**os.environ, **environment}
    return subprocess.run(words, capture_output=True, text=True, check=False, env=environment)


with tempfile.TemporaryDirectory() as name:
    shrinker, folder = Path(name, "shrinker.py"), Path(name, "my results")
    shrinker.write_text(SHRINKER.format(launcher=launcher))
    measure = [scripts / "measure", "-b", build, "-o", folder, "-n", "2", "-r", "1", "-s", "9"]
    parts = ["core", "node", "peers", "boxes", "cubes", "solvers", "gpu", "gpu-solvers"]
    result = run(*measure, *parts, MPIEXEC=f"{sys.executable} {shrinker}")
    assert result.returncode == 0, result

    asked = shrinker.with_suffix(".log").read_text()
    for pattern in ("-n 2 .*--seed 9 .*mkl-cluster", "-n 1 .*cuda.* 512x512x512", "cuda modes=512"):
        assert re.search(pattern, asked), (pattern, asked)
    cases = [json.loads(line) for line in (folder / "core.json").read_text().splitlines()]
    assert [(case["ranks"], case["seed"], case["draw"]) for case in cases] == [(1, 9, 1), (1, 9, 2)]

    tables = run(sys.executable, scripts / "performance.py", *folder.glob("*.json"))
    assert tables.returncode == 0 and not tables.stderr, tables
    for label in ("two copies each way", "8 fields", "three steps"):
        assert re.search(rf"^\| 8³.*{label}.*\d\.\d\d", tables.stdout, re.MULTILINE), tables

    assert "| 2 ranks, boxes `ghosts` | default boxes | 2 |" in tables.stdout, tables

    assert run(*measure, "core", MPIEXEC="false").returncode == 1
    refusal = run(*measure, "core", "hosts", MPIEXEC="false")
    assert refusal.returncode == 1 and "no part 'hosts'" in refusal.stderr, refusal
    assert not refusal.stdout, refusal
