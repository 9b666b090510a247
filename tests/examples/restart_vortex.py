"""taylor_green.py restarts on other ranks, and ends at spectralDNS's values.

restart_vortex.py host|cuda LAUNCHER... RANK_COUNT_FLAG
"""

import importlib.util
import os
import runpy
import subprocess
import sys
import tempfile
from pathlib import Path

import numpy as np

PLATFORM, *LAUNCHER = sys.argv[1:]
PROGRAM = Path(__file__).resolve().parents[2] / "examples/taylor_green.py"
ENERGY, ENSTROPHY = 0.124953117517, 0.375249930801


def lines_of(ranks, *words):
    gpu = ["--gpu"] * (PLATFORM == "cuda")
    command = [*LAUNCHER, str(ranks), sys.executable, PROGRAM, "17x19x23", *words, *gpu]
    output = subprocess.run(command, check=True, stdout=subprocess.PIPE, text=True).stdout
    print(output, end="")
    return [[float(word) for word in line.split()] for line in output.splitlines()]


if PLATFORM == "cuda" and not importlib.util.find_spec("cupy"):
    print("skipped: CuPy is not installed")
    sys.exit(1 if os.environ.get("WEFFT_REQUIRE_GPU") == "1" else 77)

with tempfile.TemporaryDirectory() as scratch:
    folder, picture = Path(scratch, "run"), Path(scratch, "spectrum.svg")
    plots = importlib.util.find_spec("matplotlib") is not None
    before = lines_of(1, "0.04", "--checkpoints", folder)
    after = lines_of(3, "0.1", "--checkpoints", folder, *["--plot", picture] * plots)
    assert after[0] == before[-1] and after[0][0] == 0.04
    assert after[-1][0] == 0.1
    assert abs(after[-1][1] - ENERGY) < 1e-11 and abs(after[-1][2] - ENSTROPHY) < 1e-9
    assert np.load(folder / "000010.npy").shape == (3, 17, 19, 12)
    if plots:
        assert "vortex at t = 0.1" in picture.read_text()
    else:
        print("skipped in part: Matplotlib is not installed")

    example = runpy.run_path(str(PROGRAM))
    flow = example["Flow"]((17, 19, 23), PLATFORM == "cuda")
    flow.start_vortex()
    np.testing.assert_allclose(flow.spectrum()[:4], [0, 0, 1 / 8, 0], atol=1e-15)  # |k| is sqrt(3)
    flow.step()
    assert abs(flow.largest_speed() - 1) < 0.02
    example["restart"](flow, folder, 10)
    assert abs(flow.spectrum().sum() - ENERGY) < 1e-11

    # At this speed, a step without the CFL limit would multiply the energy.
    flow.state *= 300
    flow.step()
    assert 0.9 < flow.spectrum().sum() / (300**2 * ENERGY) < 1
