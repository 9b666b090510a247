"""Checks the tables and the plot on made-up times: tables.py SCRIPTS_FOLDER"""
# ruff: noqa: RUF001

import json
import shutil
import subprocess
import sys
import tempfile
from pathlib import Path
from xml.etree import ElementTree

script = Path(sys.argv[1], "performance.py")


def case(length, kind, platform, ranks, times):
    entries = [
        {
            "name": "wefft" if "=" in name else name.removesuffix(" slower"),
            "options": name if "=" in name else "",
            "status": "ok",
            "counts": not name.endswith(" slower"),
            "median": milliseconds / 1e3,
        }
        for name, milliseconds in times.items()
    ]
    entries.append({"name": "ducc0", "options": "", "status": "missing"})
    where = {"type": kind, "platform": platform, "ranks": ranks}
    return {"shape": [length] * 3, **where, "entries": entries}


def row(name, size, times):
    entries = [{"name": way, "status": "ok", "median": ms / 1e3} for way, ms in times.items()]
    where = {"type": "f64", "platform": "cuda", "ranks": 1}
    return {"row": name, "size": size, **where, "entries": entries}


CASES = [
    case(256, "c128", "host", 16, {"wefft": 1, "fftw-mpi": 1}),
    case(256, "c128", "host", 16, {"wefft": 10, "fftw-mpi": 35, "fftw-mpi slower": 50}),
    case(256, "f32", "host", 16, {"wefft": 10, "fftw-mpi": 29.98}),
    case(100, "f32", "host", 16, {"wefft": 2, "fftw-mpi": 1}),
    case(512, "c128", "host", 16, {"wefft": 9, "wefft-threads": 20, "mkl": 18, "fftw-threads": 30}),
    case(512, "c128", "host", 16, {"wefft": 9, "grid=4x4": 16, "copies": 9, "three-copies": 10}),
    case(256, "c128", "cuda", 1, {"wefft": 1, "cufft": 4}),
    case(512, "c128", "cuda", 1, {"wefft": 16, "cufft": 10}),
    case(768, "c128", "cuda", 4, {"wefft": 11, "cufft": 10}),
    row("modes", 512, {"modes": 5, "all modes": 6, "cufft padded": 9, "cufft padded, in place": 7}),
    row("cosine", 256, {"DCT-II": 6, "real FFT": 5}),
]
EXPECTED = """
| Case | c128 (Wefft, ms) | f32 |
| 256³ | 3.50× (10) | 3.00× (10) |
| 100³ |  | 0.50× (2) |
### Speed over the fastest threaded peer (FFTW, MKL), 16 cores
| 512³ as ranks | 2.00× (9; MKL) |
| 512³ as threads | 0.90× (20; MKL) |
| 512³, two copies each way | 1.00 (9) |
| 512³, `grid=4x4`, three each way | 1.60 (16) |
| 256³, 1 rank | 0.25 (1) |
| 512³, 1 rank | 1.60 (16) |
| 768³, 4 ranks | 1.10 (11) |
| 512³ modes on 3/2 the points: speed over all modes | 1.20× (5) |
| 512³ modes: speed over pad, cuFFT, truncate | 1.40× (5) |
| 256³ DCT-II: time over the real FFT's | 1.20 (6) |
"""


def run(*arguments):
    words = [sys.executable, script, *arguments]
    return subprocess.run(words, capture_output=True, text=True, check=False)


with tempfile.TemporaryDirectory() as folder:
    results, picture = Path(folder, "results.json"), Path(folder, "it's a plot.svg")
    results.write_text("\n".join(["a launcher's warning", *map(json.dumps, CASES), '{"shape": [']))
    tables = run(results)
    assert tables.returncode == 0 and tables.stderr.count("not a result") == 2, tables
    for line in EXPECTED.strip().splitlines():
        assert line in tables.stdout.splitlines(), (line, tables.stdout)
    assert tables.stdout.index("| 100³") < tables.stdout.index("| 256³"), tables.stdout

    refusal = run(Path(folder, "absent.json"))
    assert refusal.returncode == 1 and "absent.json: No such file" in refusal.stderr, refusal

    if shutil.which("gnuplot"):
        assert run(results, "--plot", picture).returncode == 0
        words = {text.strip() for text in ElementTree.parse(picture).getroot().itertext()}
        assert {"Wefft", "MKL", "FFTW-MPI", "cuFFT"} <= words and "ducc0" not in words, words
    else:
        print("skipped the plot: gnuplot was not found")
