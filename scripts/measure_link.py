"""Times 256³ over TCP on a slow link, beside the cost model and, for one field in slabs, FFTW-MPI.

The link is the loopback device of a new network namespace, so nothing else on the machine sees it.
This needs Open MPI, iproute2, and leave to make user namespaces.
"""

import argparse
import json
import math
import os
import re
import subprocess
import sys
from pathlib import Path
from typing import Any

SIDE = 256
ARRAY_BYTES = 16 * SIDE**3
SHAPE = [f"{SIDE}x{SIDE}x{SIDE}", "--type", "c128"]
OVER_TCP = {
    "OMPI_MCA_pml": "ob1",
    "OMPI_MCA_btl": "tcp,self",
    "OMPI_MCA_btl_tcp_if_include": "lo",
    "OMPI_MCA_oob_tcp_if_include": "lo",
    "OMPI_ALLOW_RUN_AS_ROOT": "1",
    "OMPI_ALLOW_RUN_AS_ROOT_CONFIRM": "1",
    "WEFFT_OPTIONS": "node_size=1",
}


def output_of(*command: object) -> str:
    words = [str(word) for word in command]
    return subprocess.run(words, check=True, stdout=subprocess.PIPE, text=True).stdout


def problem(settings: argparse.Namespace) -> list[object]:
    return [*SHAPE, "--batch", settings.batch, "-o", "grid=" + "x".join(map(str, settings.grid))]


def run_json(settings: argparse.Namespace, program: str, *words: object) -> dict[str, Any]:
    launch = ["mpiexec", "-n", math.prod(settings.grid), settings.build / "bin" / program]
    return dict(json.loads(output_of(*launch, *words, "--json")))


def wefft_seconds(settings: argparse.Namespace) -> float:
    """The median of a round trip."""
    found = run_json(settings, "wefft", "bench", *problem(settings), "--runs", settings.repeats)
    return float(found["round_trip_seconds"]["median"])


def fftw_cell(settings: argparse.Namespace, wefft: float) -> str:
    if settings.batch > 1 or len(settings.grid) > 1:
        return ""
    flags = ["--contenders", "fftw-mpi", "--repeats", settings.repeats, "--wisdom", settings.wisdom]
    entries = run_json(settings, "wefft_compare", *SHAPE, *flags)["entries"]
    fftw = min(entry["median"] for entry in entries if entry["name"] == "fftw-mpi")
    return f"{1e3 * fftw:.0f} ({fftw / wefft:.2f}\N{MULTIPLICATION SIGN})"


def modelled(settings: argparse.Namespace, rates: str) -> float:
    plan = [settings.build / "bin/wefft", "plan", *problem(settings), "-o", rates]
    report = output_of(*plan, "--ranks", math.prod(settings.grid))
    return 2 * float(re.findall(r"cost model, each way: (\S+) s", report)[0])


def measure(settings: argparse.Namespace) -> None:
    output_of("ip", "link", "set", "lo", "up")
    compute = wefft_seconds(settings)
    core_rate = round(modelled(settings, "core_rate=1 link_rate=2147483647") / compute)
    sent = 2 * ARRAY_BYTES * settings.batch * sum(1 - 1 / ranks for ranks in settings.grid)
    print(f"Without a limit, a round trip takes {1e3 * compute:.0f} ms: core_rate={core_rate}\n")
    print("| Link, MB/s | Wire, ms | Wefft, ms | Over the larger | Model, ms | FFTW-MPI, ms |")
    print("|---|---|---|---|---|---|")
    for wire in (compute * ratio for ratio in settings.ratios):
        limit = ["rate", f"{sent / wire:.0f}bps", "burst", "512kb", "limit", "16mb"]
        output_of("tc", "qdisc", "replace", "dev", "lo", "root", "tbf", *limit)
        wefft = wefft_seconds(settings)
        link_rate = round(sent / wire / math.prod(settings.grid) / 1e6)
        model = modelled(settings, f"core_rate={core_rate} link_rate={link_rate}")
        print(
            f"| {sent / wire / 1e6:.0f} | {1e3 * wire:.0f} | {1e3 * wefft:.0f} "
            f"| {wefft / max(wire, compute):.2f} | {1e3 * model:.0f} "
            f"| {fftw_cell(settings, wefft)} |"
        )


def parse_grid(text: str) -> list[int]:
    return [int(ranks) for ranks in text.split("x")]


def main() -> None:
    parser = argparse.ArgumentParser(description=__doc__)
    parser.add_argument("ratios", nargs="*", type=float, default=[1.0], help="wire over compute")
    parser.add_argument("--build", type=Path, default=Path("build"))
    parser.add_argument("--grid", type=parse_grid, default=[2], help="of ranks, as in 4 or 2x2")
    parser.add_argument("--batch", type=int, default=1, help="the number of fields")
    parser.add_argument("--repeats", type=int, default=5)
    parser.add_argument("--wisdom", default="build/link.wisdom", help="FFTW's plans are kept here")
    settings = parser.parse_args()
    outer = os.environ.get("WEFFT_OUTER_NETWORK")
    here = str(Path("/proc/self/ns/net").readlink())
    if outer and outer != here:
        measure(settings)
        return
    environment = {**os.environ, **OVER_TCP, "WEFFT_OUTER_NETWORK": here}
    os.execvpe(
        "unshare", ["unshare", "--map-root-user", "--net", sys.executable, *sys.argv], environment
    )


if __name__ == "__main__":
    main()
