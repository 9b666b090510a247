"""Prints the tables of docs/performance.md from the benchmarks' JSON, and draws its plot."""
# ruff: noqa: RUF001

import argparse
import json
import math
import subprocess
import sys
from collections import defaultdict
from collections.abc import Iterator
from dataclasses import dataclass
from pathlib import Path
from typing import Any

Case = dict[str, Any]  # one line of JSON
Shape = tuple[int, ...]

TYPES = ("c128", "f64", "c64", "f32")
THREADED_PEERS = {"fftw-threads": "FFTW", "mkl": "MKL", "ducc0": "ducc0"}


def cube(length: int) -> Shape:
    return (length,) * 3


@dataclass(frozen=True)
class Comparison:
    """Of a solvers' row's first way with the fastest of the ways whose names begin with `other`."""

    row: str
    other: str
    label: str
    is_speed: bool = True


SOLVERS = (
    Comparison("modes", "all modes", "{} modes on 3/2 the points: speed over all modes"),
    Comparison("modes", "cufft", "{} modes: speed over pad, cuFFT, truncate"),
    Comparison("convolve", "forward", "{} convolution, real factor: speed over three steps"),
    Comparison("convolve", "cufft", "{} convolution, real factor: speed over cuFFT and a kernel"),
    Comparison(
        "convolve-complex", "forward", "{} convolution, complex factor: speed over three steps"
    ),
    Comparison(
        "convolve-complex", "cufft", "{} convolution, complex factor: speed over cuFFT and a kernel"
    ),
    Comparison("cosine", "real FFT", "{} DCT-II: time over the real FFT's", is_speed=False),
    Comparison("cosine", "fftw-mpi", "{} DCT-II: speed over FFTW-MPI"),
    Comparison("batch", "8 calls", "{}, 8 fields: speed over 8 calls"),
    Comparison("nonlinear", "separate", "{} modes, cross product: speed over separate steps"),
    Comparison("nonlinear", "cufft", "{} modes, cross product: speed over padded cuFFT"),
    Comparison("nonlinear", "fftw-mpi", "{} modes, cross product: speed over padded FFTW-MPI"),
    Comparison("gradient", "separate", "{} gradient: speed over separate steps"),
)


@dataclass(frozen=True)
class Cell:
    table: str
    row: str
    place: tuple[float, ...]  # orders the rows
    type: str
    ours: float  # seconds, as is the next
    theirs: float
    is_speed: bool  # or else the ratio is of Wefft's time to the other
    note: str = ""

    @property
    def ratio(self) -> float:
        return self.theirs / self.ours if self.is_speed else self.ours / self.theirs

    def spell(self) -> str:
        milliseconds = float(f"{1e3 * self.ours:.3g}")
        return f"{self.ratio:.2f}{'×' if self.is_speed else ''} ({milliseconds:g}{self.note})"


def spell_shape(shape: Shape) -> str:
    if len(set(shape)) == 1 and len(shape) in (2, 3):
        return f"{shape[0]}{'²³'[len(shape) - 2]}"
    return "×".join(map(str, shape))


def spell_ranks(case: Case) -> str:
    return f"{case['ranks']} rank{'s' if case['ranks'] > 1 else ''}"


def fastest_entries(case: Case) -> dict[str, float]:
    """The medians by name, and by options for Wefft's variants."""
    return {
        entry["options"] or entry["name"]: entry["median"]
        for entry in case["entries"]
        if entry["status"] == "ok" and entry["counts"]
    }


def host_cells(case: Case) -> Iterator[Cell]:
    times, shape, kind = fastest_entries(case), tuple(case["shape"]), case["type"]
    name, size, ranks = spell_shape(shape), math.prod(shape), spell_ranks(case)
    if "wefft" in times and "fftw-mpi" in times:
        table, place = f"Speed over FFTW-MPI, {ranks}", (size, *shape)
        yield Cell(table, name, place, kind, times["wefft"], times["fftw-mpi"], True)

    # Runs with a threaded peer are launched unbound, so their copies get a table of their own.
    yield from threaded_cells(case) if THREADED_PEERS.keys() & times else copy_cells(case)


def threaded_cells(case: Case) -> Iterator[Cell]:
    times, shape, kind = fastest_entries(case), tuple(case["shape"]), case["type"]
    name, place = spell_shape(shape), (math.prod(shape),)
    peers = [peer for peer in THREADED_PEERS if peer in times]
    best = min(peers, key=times.__getitem__)
    ways = {"wefft": "as ranks", "wefft-threads": "as threads"}

    rivals = ", ".join(THREADED_PEERS[peer] for peer in peers)
    table = f"Speed over the fastest threaded peer ({rivals}), {case['ranks']} cores"
    note = f"; {THREADED_PEERS[best]}"
    for ours, how in ways.items():
        if "wefft" in times and ours in times:
            row = f"{name} {how}"
            yield Cell(table, row, place, kind, times[ours], times[best], True, note)

    table = f"Time over two plain copies' each way, beside the threaded peers, {spell_ranks(case)}"
    for entry, label in {**ways, best: THREADED_PEERS[best]}.items():
        if entry in times and "copies" in times:
            row = f"{name}, {label}"
            yield Cell(table, row, place, kind, times[entry], times["copies"], False)


def copy_cells(case: Case) -> Iterator[Cell]:
    times, shape, kind = fastest_entries(case), tuple(case["shape"]), case["type"]
    name, size, ranks = spell_shape(shape), math.prod(shape), spell_ranks(case)
    floors = [("wefft", "copies", f"{name}, two copies each way")]
    grids = [options for options in times if options.startswith("grid=")]
    floors += [(grid, "three-copies", f"{name}, `{grid}`, three each way") for grid in grids]
    for ours, floor, row in floors:
        if ours in times and floor in times:
            table = f"Time over plain copies', {ranks}"
            yield Cell(table, row, (size,), kind, times[ours], times[floor], False)


def gpu_cells(case: Case) -> Iterator[Cell]:
    times, shape, ranks = fastest_entries(case), tuple(case["shape"]), case["ranks"]
    if "wefft" in times and "cufft" in times:
        table = "GPU: time over cuFFT's on one rank"
        row, place = f"{spell_shape(shape)}, {spell_ranks(case)}", (ranks, math.prod(shape))
        yield Cell(table, row, place, case["type"], times["wefft"], times["cufft"], False)


def solver_cells(case: Case) -> Iterator[Cell]:
    table = f"For solvers, {'GPU' if case['platform'] == 'cuda' else 'host'}, {spell_ranks(case)}"
    first, *others = case["entries"]
    for number, rule in enumerate(SOLVERS):
        times = [e["median"] for e in others if e["name"].startswith(rule.other) and "median" in e]
        if rule.row == case["row"] and times:
            row, place = rule.label.format(f"{case['size']}³"), (number, case["size"])
            ours, theirs = first["median"], min(times)
            yield Cell(table, row, place, case["type"], ours, theirs, rule.is_speed)


def cells_of(case: Case) -> Iterator[Cell]:
    if "row" in case:
        return solver_cells(case)
    return gpu_cells(case) if case["platform"] == "cuda" else host_cells(case)


def spell_table(title: str, rows: list[dict[str, Cell]]) -> str:
    types = [kind for kind in TYPES if any(kind in row for row in rows)]
    lines = [["Case", *(f"{kind} (Wefft, ms)" for kind in types[:1]), *types[1:]]]
    lines.append(["---"] * len(lines[0]))
    for row in sorted(rows, key=lambda row: next(iter(row.values())).place):
        label = next(iter(row.values())).row
        lines.append([label, *(row[k].spell() if k in row else "" for k in types)])
    text = "\n".join(f"| {' | '.join(line)} |" for line in lines)
    return f"### {title}\n\n{text}\n"


def spell_tables(cases: list[Case]) -> str:
    """Where a case was measured again, the later line counts."""
    tables: dict[str, dict[str, dict[str, Cell]]] = defaultdict(lambda: defaultdict(dict))
    for cell in (cell for case in cases for cell in cells_of(case)):
        tables[cell.table][cell.row][cell.type] = cell
    return "\n".join(spell_table(title, list(rows.values())) for title, rows in tables.items())


CURVES = {
    "wefft": ("Wefft", "#0072b2", 7),
    "wefft-threads": ("Wefft, threads", "#56b4e9", 6),
    "mkl": ("MKL", "#d55e00", 9),
    "ducc0": ("ducc0", "#cc79a7", 13),
    "fftw-threads": ("FFTW, threads", "#009e73", 4),
    "fftw-mpi": ("FFTW-MPI", "#009e73", 5),
    "cufft": ("cuFFT", "#e69f00", 11),
}
PLOT_SETTINGS = """
set logscale x 2
set xlabel "N"
set ylabel "GFLOP/s, at 5 N³ log₂ N³ for a transform"
set yrange [0:*]
set offsets graph 0.03, graph 0.03, 0, 0
set autoscale xfix
set grid ytics
set key below maxcols 3 maxrows 2 samplen 2 Left reverse
"""


def is_plotted(case: Case) -> bool:
    """Complex double cubes with no factors but 2 and 3, so that a curve shows size alone."""
    shape = tuple(case.get("shape", [0]))
    return case["type"] == "c128" and shape == cube(shape[0]) and 6**20 % shape[0] == 0


def spell_panel(title: str, cases: list[Case]) -> str:
    speeds: dict[str, dict[int, float]] = defaultdict(dict)
    for case in cases:
        points = math.prod(case["shape"])
        for name, seconds in fastest_entries(case).items():
            speeds[name][case["shape"][0]] = 2 * 5 * points * math.log2(points) / seconds / 1e9
    sizes = sorted({case["shape"][0] for case in cases})
    styles, blocks = [], []
    for name, (label, colour, mark) in CURVES.items():
        if name in speeds:
            dashes = 2 if name.endswith("threads") else 1
            styles.append(
                f"'-' with lp lw 2 lc '{colour}' pt {mark} ps 0.8 dt {dashes} t '{label}'"
            )
            blocks += [*(f"{size} {speed}" for size, speed in sorted(speeds[name].items())), "e"]
    commands = [f"set title '{title}'", f"set xtics ({', '.join(map(str, sizes))})"]
    return "\n".join([*commands, f"plot {', '.join(styles)}", *blocks, ""])


def draw(cases: list[Case]) -> bytes:
    cubes = [case for case in cases if is_plotted(case) and CURVES.keys() & fastest_entries(case)]
    cores = max((case["ranks"] for case in cubes if case["platform"] == "host"), default=0)
    places = {f"{cores} cores": ("host", cores), "GPU, 1 rank": ("cuda", 1)}
    panels = [
        spell_panel(f"N³ complex doubles, {title}", chosen)
        for title, place in places.items()
        if (chosen := [case for case in cubes if (case["platform"], case["ranks"]) == place])
    ]
    if not panels:
        sys.exit("There is nothing to plot: no line has a cube of c128.")
    script = (
        f"set encoding utf8\nset terminal svg size {520 * len(panels)},440 background 'white'\n"
        f"set multiplot layout 1,{len(panels)}\n{PLOT_SETTINGS}{''.join(panels)}unset multiplot\n"
    )
    return subprocess.run("gnuplot", input=script.encode(), capture_output=True, check=True).stdout


def read_cases(path: Path) -> Iterator[Case]:
    """Launchers write to the same stream, and a run may have been cut short."""
    for number, line in enumerate(path.read_text("utf-8-sig", "replace").splitlines(), 1):
        try:
            case = json.loads(line)
            entries = case["entries"]
        except (ValueError, LookupError, TypeError):
            if line.strip():
                print(f"{path}:{number}: not a result, so left out", file=sys.stderr)
            continue
        for entry in entries:
            if entry["status"] == "failed":
                print(f"{path}:{number}: {entry['name']}: {entry['remark']}", file=sys.stderr)
        yield case


def main() -> None:
    parser = argparse.ArgumentParser(description=__doc__)
    parser.add_argument("files", nargs="+", type=Path, help="from scripts/measure, or --json")
    parser.add_argument("--plot", type=Path, metavar="SVG", help="draw it there, with gnuplot")
    arguments = parser.parse_args()
    try:
        cases = [case for path in arguments.files for case in read_cases(path)]
        if not cases:
            sys.exit("These files hold no results.")
        print(spell_tables(cases), end="")
        if arguments.plot:
            arguments.plot.write_bytes(draw(cases))
    except OSError as error:
        sys.exit(f"{error.filename}: {error.strerror}")
    except subprocess.CalledProcessError as error:
        sys.exit(f"gnuplot failed: {error.stderr.decode()}")


if __name__ == "__main__":
    main()
