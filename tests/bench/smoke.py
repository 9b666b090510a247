"""Runs the comparison on small cases: smoke.py PLATFORM PEERS_BUILT COMMAND..."""

import ctypes
import importlib.util
import json
import math
import os
import re
import statistics
import subprocess
import sys
import tempfile
from pathlib import Path

INVALID, UNSUPPORTED, SKIPPED = 1, 2, 77
PEERS = {"host": ["fftw-mpi", "fftw-threads", "mkl", "ducc0"], "cuda": ["cufft"]}
OURS = {"host": ["wefft", "wefft-threads", "copies"], "cuda": ["wefft", "copies"]}

platform, built, command = sys.argv[1], sys.argv[2].split(","), sys.argv[3:]


def can_load(library):
    try:
        return bool(ctypes.CDLL(library))
    except OSError:
        return False


if can_load("libmkl_rt.so.3"):
    built.append("mkl")
python_is_shared = can_load("libpython{}.{}.so.1.0".format(*sys.version_info))
if python_is_shared and all(map(importlib.util.find_spec, ["numpy", "ducc0"])):
    built.append("ducc0")
print("peers that are missing:", sorted(set(PEERS[platform]) - set(built)))


def compare(*arguments):
    words = [*command, "--platform", platform, "--repeats", "3", *arguments]
    return subprocess.run(words, capture_output=True, text=True, check=False)


def check_case(case, variant):
    entries = case["entries"]
    assert {e["name"] for e in entries} == {*OURS[platform], *PEERS[platform]}
    assert [e["options"] for e in entries if e["name"] == "wefft"] == ["", variant]
    for entry in entries:
        unserved = entry["name"] == "ducc0" and entry["in_place"] and case["type"][0] == "f"
        if unserved or entry["name"] not in (*OURS[platform], *built):
            assert entry["status"] == "missing" and entry["remark"], entry
            continue
        assert entry["status"] == "ok", entry
        assert entry["error"] < (1e-14 if case["type"] in ("c128", "f64") else 5e-6), entry
        assert 0 < entry["least"] <= entry["median"] <= entry["most"], entry
        assert abs(entry["over_wefft"] - entry["median"] / entries[0]["median"]) < 1e-3, entry
        assert entry["turns"] == 3 or (entry["turns"] == 2 and not entry["counts"]), entry
        if entry["name"] in ("wefft-threads", "fftw-threads", "mkl", "ducc0"):
            assert "threads=2" in entry["remark"], entry
    for peer in set(PEERS[platform]) & set(built):
        timed = [e for e in entries if e["name"] == peer and e.get("turns") == 3]
        best = min(e["median"] for e in timed)
        assert {e["median"] for e in timed if e["counts"]} == {best}, timed


def check_results(wisdom):
    variant = "transport=mpi\tchunks=2"
    run = compare(
        "12x10x9", "7x16", "--type", "c128,f64,c64,f32", "-o", variant, "--json", "--wisdom", wisdom
    )
    no_gpu = platform == "cuda" and run.returncode == UNSUPPORTED
    if no_gpu and os.environ.get("WEFFT_REQUIRE_GPU") != "1":
        print("skipped:", run.stderr)
        sys.exit(SKIPPED)
    assert run.returncode == 0, run
    cases = [json.loads(line) for line in run.stdout.splitlines()]
    assert [case["shape"] for case in cases] == [[12, 10, 9]] * 4 + [[7, 16]] * 4
    for case in cases:
        check_case(case, variant)


def check_table_and_wisdom(wisdom):
    run = compare("8x8x8", "--wisdom", wisdom)
    assert run.returncode == 0 and "8x8x8 c128" in run.stdout and "workspace" in run.stdout, run
    if "fftw-threads" in built:
        assert "fftwf_wisdom" in wisdom.read_text()
        wisdom.write_text("my notes")
        run = compare("8x8x8", "--wisdom", wisdom)
        assert run.returncode == INVALID and str(wisdom) in run.stderr, run
        assert wisdom.read_text() == "my notes"


def check_draws(record):
    """The means are those of the recorded times, and a draw does not depend on those before it."""
    flags = ["--seed", "7", "--sizes", "7-11", "--fields", "1-3", "--record", record]
    peer = "fftw-natural" if "fftw-mpi" in built else "copies"
    boxes = "padded,swapped,natural,fortran,ghosts,bricks"
    run = compare(*flags, "--draws", "1-6", "--contenders", f"wefft,{peer}", "--boxes", boxes)
    assert run.returncode == 0, run
    cases = [json.loads(line) for line in record.read_text().splitlines()]
    speeds = [case["entries"][0]["median"] / case["entries"][6]["median"] for case in cases]
    printed = re.search(r"wefft bricks over wefft: geometric mean (\S+), worst (\S+),", run.stdout)
    assert abs(float(printed[1]) - statistics.geometric_mean(speeds)) < 1e-3, run
    assert abs(float(printed[2]) - min(speeds)) < 1e-3, run
    run = compare(*flags, "--draws", "4", "--until", "listed", "--json")
    assert json.loads(run.stdout)["shape"] == cases[3]["shape"], run


def check_law():
    words = ["--seed", "1", "--draws", "1-2000", "--sizes", "15-27", "--until", "listed", "--json"]
    cases = [json.loads(line) for line in compare(*words).stdout.splitlines()]
    shapes = [case["shape"] for case in cases]
    assert all(2**15 <= math.prod(s) <= 2**27 and max(s) <= 32 * min(s) for s in shapes)
    for share, holds in [
        *((p, [len(s) == n + 1 for s in shapes]) for n, p in enumerate([0.1, 0.25, 0.6, 0.05])),
        (0.5, [math.prod(s) < 2**21 for s in shapes]),
        (0.5, [len(set(s)) == 1 for s in shapes if len(s) == 3]),
        (0.42, [math.prod(s).bit_count() == 1 for s in shapes]),
        (0.91, [210**27 % math.prod(s) == 0 for s in shapes]),
        (0.25, [case["type"] == "f32" for case in cases]),
        (0.5, [case["entries"][0]["in_place"] for case in cases]),
    ]:
        assert abs(statistics.mean(holds) - share) < 0.05, (share, statistics.mean(holds))


def check_long_line():
    run = compare("65538", "--type", "c128,f32", "--contenders", "wefft", "--until", "verified")
    assert run.returncode == 0, run


with tempfile.TemporaryDirectory() as folder:
    check_results(Path(folder, "wisdom"))
    check_long_line()
    if platform == "host":
        check_draws(Path(folder, "draws.json"))
        check_law()
        check_table_and_wisdom(Path(folder, "wisdom"))
