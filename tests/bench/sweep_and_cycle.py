"""Runs wefft_sweep and wefft_cycle on small cases: sweep_and_cycle.py FOLDER LAUNCHER..."""

import re
import subprocess
import sys
from pathlib import Path

folder, launcher = Path(sys.argv[1]), sys.argv[2:]


def output(program, ranks, *arguments):
    words = [*launcher, str(ranks), folder / program, *arguments, "--runs", "2"]
    run = subprocess.run(words, capture_output=True, text=True, check=False)
    assert run.returncode == 0, run
    return run.stdout


text = output("wefft_sweep", 2, "8x6x10", "-o", "warmup=0 repeats=1")
ratios = [float(ratio) for ratio in re.findall(r"^ +[\d.]+ +([\d.]+)  ", text, re.MULTILINE)]
assert len(ratios) >= 8 and min(ratios) == 1, text
assert text.count("[default]") == 1 and "[patient]" in text, text
assert "ms from wisdom" in text, text

text = output("wefft_cycle", 4, "9x7x10")
assert "2x2 grid" in text and len(re.findall(r"( +\d+\.\d+){5}\n", text)) == 2, text
