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


def case(length, kind, platform, ranks, times, draw=0):
    entries = [
        {
            "name": "wefft" if "=" in name or name == "swapped" else name.removesuffix(" slower"),
            "options": name if "=" in name else "",
            "boxes": name if name == "swapped" else "default",
            "in_place": False,
            "status": "ok",
            "counts": not name.endswith(" slower"),
            "median": milliseconds / 1e3,
        }
        for name, milliseconds in times.items()
    ]
    entries.append({"name": "mkl-cluster", "status": "missing"})
    where = {"type": kind, "platform": platform, "ranks": ranks, "fields": 1}
    return {
        "shape": [length] * 3,
        **where,
        "seed": 7 * (draw > 0),
        "draw": draw,
        "entries": entries,
    }


def row(name, size, times):
    entries = [{"name": way, "status": "ok", "median": ms / 1e3} for way, ms in times.items()]
    where = {"type": "f64", "platform": "cuda", "ranks": 1}
    return {"row": name, "size": size, **where, "entries": entries}


CASES = [
    case(256, "c128", "host", 16, {"wefft": 1, "fftw-mpi": 1}),
    case(256, "c128", "host", 16, {"wefft": 10, "fftw-mpi": 35, "fftw-mpi slower": 50}),
    case(256, "f32", "host", 16, {"wefft": 10, "fftw-mpi": 29.98}),
    case(100, "f32", "host", 16, {"wefft": 2, "fftw-mpi": 1}),
    case(512, "c128", "cuda", 1, {"wefft": 16, "cufft": 10}),
    case(20, "f32", "host", 16, {"wefft": 9, "wefft-threads": 9, "mkl": 9}, draw=1),
    case(20, "f32", "host", 16, {"wefft": 1, "wefft-threads": 4, "mkl": 2}, draw=1),
    case(30, "c64", "host", 16, {"wefft": 1, "buffers=library": 2, "mkl": 8}, draw=2),
    case(40, "f64", "host", 16, {"wefft": 1, "fftw-mpi": 9, "mkl-cluster": 4}, draw=3),
    case(50, "f64", "host", 16, {"wefft": 1, "fftw-mpi": 9, "swapped": 2}, draw=4),
    case(60, "f64", "cuda", 1, {"wefft": 4, "cufft": 5}, draw=1),
    row("modes", 512, {"modes": 5, "all modes": 6, "cufft padded": 9, "cufft padded, in place": 7}),
    row("cosine", 256, {"DCT-II": 6, "real FFT": 5}),
]
EXPECTED = """
| Case | c128 (Wefft, ms) | f32 |
| 256³, 16 ranks, over FFTW-MPI | 3.50× (10) | 3.00× (10) |
| 100³, 16 ranks, over FFTW-MPI |  | 0.50× (2) |
| 512³, GPU, over cuFFT | 0.62× (16) |  |
| 16 ranks | MKL | 2 | 4.00× | 2.00× | 20³ f32 |
| 16 threads | MKL | 1 | 0.50× | 0.50× | 20³ f32 |
| 16 ranks, `buffers=library` | MKL | 1 | 4.00× | 4.00× | 30³ c64 |
| 16 ranks | the faster of FFTW-MPI and MKL's cluster FFT | 2 | 6.00× | 4.00× | 40³ f64 |
| 16 ranks, boxes `swapped` | default boxes | 1 | 0.50× | 0.50× | 50³ f64 |
| 16 ranks, boxes `swapped` | FFTW-MPI | 1 | 4.50× | 4.50× | 50³ f64 |
| GPU | cuFFT | 1 | 1.25× | 1.25× | 60³ f64 |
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
        assert {"16 threads over MKL", "GPU over cuFFT", "c64"} <= words and "c128" not in words, (
            words
        )
    else:
        print("skipped the plot: gnuplot was not found")
