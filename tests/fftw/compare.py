"""Runs a program on FFTW and on the preloaded layer, and compares what the two print.

    compare.py LAYER TOLERANCE LAUNCHER... -- PROGRAM...

Words must be equal, and numbers with a decimal point within the tolerance. If the variable
COMPARED is set, only the lines that match it count.
"""

import os
import re
import subprocess
import sys


def run(launcher, program, *variables):
    done = subprocess.run(
        [*launcher, "env", *variables, *program], capture_output=True, text=True, check=False
    )
    assert done.returncode == 0, f"{variables}:\n{done.stdout[-500:]}\n{done.stderr[-3000:]}"
    assert "cannot serve" not in done.stderr, re.findall(".*cannot serve.*", done.stderr)
    lines = [line for line in done.stdout.splitlines() if re.match(os.getenv("COMPARED", ""), line)]
    return lines, done.stderr.count("wefft: serves")


def agree(real, served, tolerance):
    words = [line.replace(",", " ").split() for line in (real, served)]
    return len(words[0]) == len(words[1]) and all(
        a == b or ("." in a + b and abs(float(a) - float(b)) <= tolerance)
        for a, b in zip(*words, strict=True)
    )


def main(layer, tolerance, *words):
    launcher, program = words[: words.index("--")], words[words.index("--") + 1 :]
    real, logged = run(launcher, program, "IS_REAL_FFTW=1", "WEFFT_OPTIONS=log=on")
    assert real and not logged
    served, logged = run(launcher, program, f"LD_PRELOAD={layer}", "WEFFT_OPTIONS=log=on")
    assert logged, "the layer served no plan"
    differing = [
        (a, b) for a, b in zip(real, served, strict=True) if not agree(a, b, float(tolerance))
    ]
    for pair in differing[:20]:
        print("FFTW:  {}\nWefft: {}".format(*pair))
    assert not differing, f"{len(differing)} lines differ"
    print(f"{len(real)} lines agree; the layer served {logged} plans")


main(*sys.argv[1:])
