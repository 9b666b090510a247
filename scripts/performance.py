"""Prints the tables of docs/performance.md from the benchmarks' JSON, and draws its plot."""
# ruff: noqa: RUF001

import argparse
import json
import math
import statistics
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
PEERS = {
    "mkl": "MKL",
    "cufft": "cuFFT",
    "fftw-mpi": "FFTW-MPI",
    "fftw-natural": "FFTW-MPI in natural order",
    "mkl-cluster": "MKL's cluster FFT",
    "fftw-threads": "threaded FFTW",
    "ducc0": "ducc0",
    "copies": "two copies each way",
}
DISTRIBUTED = "the faster of FFTW-MPI and MKL's cluster FFT"
PEERS_WITH_BOXES = {"swapped": "fftw-mpi", "natural": "fftw-natural"}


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

    @property
    def ratio(self) -> float:
        return self.theirs / self.ours if self.is_speed else self.ours / self.theirs

    def spell(self) -> str:
        milliseconds = float(f"{1e3 * self.ours:.3g}")
        return f"{self.ratio:.2f}{'×' if self.is_speed else ''} ({milliseconds:g})"


def spell_shape(shape: Shape) -> str:
    if len(set(shape)) == 1 and len(shape) in (2, 3):
        return f"{shape[0]}{'²³'[len(shape) - 2]}"
    return "×".join(map(str, shape))


def spell_ranks(case: Case) -> str:
    return f"{case['ranks']} rank{'s' if case['ranks'] > 1 else ''}"


@dataclass(frozen=True)
class Pair:
    """One of Wefft's entries and a rival's, in one case."""

    ours: str
    rival: str
    our_seconds: float
    rival_seconds: float
    case: Case

    @property
    def speed(self) -> float:
        return self.rival_seconds / self.our_seconds

    @property
    def elements(self) -> int:
        return math.prod(self.case["shape"])

    def spell_problem(self) -> str:
        place = " in place" if self.case["entries"][0]["in_place"] else ""
        fields = f", {self.case['fields']} fields" if self.case["fields"] > 1 else ""
        return f"{spell_shape(tuple(self.case['shape']))} {self.case['type']}{place}{fields}"


def spell_place(case: Case, name: str = "wefft") -> str:
    if case["platform"] == "cuda":
        return "GPU" if case["ranks"] == 1 else f"GPU, {spell_ranks(case)}"
    if case["ranks"] == 1:
        return "one core, aligned arrays" if name == "wefft-threads" else "one core"
    return f"{case['ranks']} threads" if name == "wefft-threads" else spell_ranks(case)


def rivals_of(entry: Case, times: dict[str, float]) -> dict[str, float]:
    """Given boxes meet the default ones, and a peer that has the same."""
    if entry["boxes"] != "default":
        twin = PEERS_WITH_BOXES.get(entry["boxes"], "")
        names = {"wefft": "default boxes", twin: PEERS.get(twin, "")}
        return {label: times[name] for name, label in names.items() if name in times}
    rivals = {label: times[name] for name, label in PEERS.items() if name in times}
    if distributed := [times[name] for name in ("fftw-mpi", "mkl-cluster") if name in times]:
        rivals[DISTRIBUTED] = min(distributed)
    return rivals


def pairs_of(case: Case) -> Iterator[Pair]:
    timed = [entry for entry in case["entries"] if entry.get("counts")]
    times = {e["name"]: e["median"] for e in timed if not e["options"] and e["boxes"] == "default"}
    has_both = {"fftw-mpi", "mkl-cluster"} <= {entry["name"] for entry in case["entries"]}
    for entry in (entry for entry in timed if entry["name"] in ("wefft", "wefft-threads")):
        ours = spell_place(case, entry["name"])
        ours += f", `{entry['options']}`" if entry["options"] else ""
        ours += f", boxes `{entry['boxes']}`" if entry["boxes"] != "default" else ""
        ours += ", several fields" if case["fields"] > 1 else ""
        for rival, seconds in rivals_of(entry, times).items():
            if has_both or rival != DISTRIBUTED:
                yield Pair(ours, rival, entry["median"], seconds, case)


def shape_cells(case: Case) -> Iterator[Cell]:
    for pair in pairs_of(case):
        row = f"{spell_shape(tuple(case['shape']))}, {pair.ours}, over {pair.rival}"
        times = pair.our_seconds, pair.rival_seconds
        yield Cell("Speed on shapes", row, (pair.elements,), case["type"], *times, True)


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
    return solver_cells(case) if "row" in case else shape_cells(case)


def spell_lines(title: str, heads: list[str], lines: list[list[str]]) -> str:
    text = "\n".join(f"| {' | '.join(line)} |" for line in [heads, ["---"] * len(heads), *lines])
    return f"### {title}\n\n{text}\n"


def spell_table(title: str, rows: list[dict[str, Cell]]) -> str:
    types = [kind for kind in TYPES if any(kind in row for row in rows)]
    heads = ["Case", *(f"{kind} (Wefft, ms)" for kind in types[:1]), *types[1:]]
    lines = [
        [next(iter(row.values())).row, *(row[k].spell() if k in row else "" for k in types)]
        for row in sorted(rows, key=lambda row: next(iter(row.values())).place)
    ]
    return spell_lines(title, heads, lines)


def group_draws(cases: list[Case]) -> dict[tuple[str, str], list[Pair]]:
    """By Wefft's entry and its rival."""
    groups: dict[tuple[str, str], dict[str, Pair]] = defaultdict(dict)
    for case in (case for case in cases if case.get("seed")):
        for pair in pairs_of(case):
            draw = f"{case['seed']} {case['draw']} {pair.spell_problem()}"
            groups[pair.ours, pair.rival][draw] = pair
    return {names: list(pairs.values()) for names, pairs in groups.items()}


def spell_draws(cases: list[Case]) -> list[str]:
    lines = []
    for names, pairs in group_draws(cases).items():
        mean = statistics.geometric_mean(pair.speed for pair in pairs)
        worst = min(pairs, key=lambda pair: pair.speed)
        figures = [str(len(pairs)), f"{mean:.2f}×", f"{worst.speed:.2f}×"]
        lines.append([*names, *figures, worst.spell_problem()])
    heads = ["Wefft", "Over", "Draws", "Geometric mean", "Worst", "Worst draw"]
    return [spell_lines("Speed on random draws", heads, lines)] if lines else []


def spell_tables(cases: list[Case]) -> str:
    """Where a case was measured again, the later line counts."""
    tables: dict[str, dict[str, dict[str, Cell]]] = defaultdict(lambda: defaultdict(dict))
    for cell in (cell for case in cases if not case.get("seed") for cell in cells_of(case)):
        tables[cell.table][cell.row][cell.type] = cell
    others = [spell_table(title, list(rows.values())) for title, rows in tables.items()]
    return "\n".join([*spell_draws(cases), *others])


PLOTTED_RIVALS = ("MKL", DISTRIBUTED, "cuFFT")
MARKS = {
    "c128": ("#0072b2", 7),
    "f64": ("#d55e00", 9),
    "c64": ("#56b4e9", 6),
    "f32": ("#e69f00", 8),
}
PLOT_SETTINGS = """
set logscale xy 2
set format x "2^{%L}"
set xtics 4
set xlabel "elements"
set ylabel "Wefft's speed over the peer's"
set grid ytics
set key below horizontal samplen 0.5
"""


def spell_panel(ours: str, rival: str, pairs: list[Pair]) -> str:
    styles, blocks = ["1 lc 'black' notitle"], []
    for kind, (colour, mark) in MARKS.items():
        if points := [f"{p.elements} {p.speed}" for p in pairs if p.case["type"] == kind]:
            styles.append(f"'-' with points lc '{colour}' pt {mark} ps 0.7 title '{kind}'")
            blocks += [*points, "e"]
    title = f"{ours} over {rival}".replace("`", "").replace("'", "’")
    sizes = [pair.elements for pair in pairs]
    commands = [
        f"set title '{title}' noenhanced",
        f"set xrange [{min(sizes) / 2}:{2 * max(sizes)}]",
    ]
    return "\n".join([*commands, f"plot {', '.join(styles)}", *blocks, ""])


def draw(cases: list[Case]) -> bytes:
    """Every draw against its size, on one scale."""
    groups = {k: pairs for k, pairs in group_draws(cases).items() if k[1] in PLOTTED_RIVALS}
    if not groups:
        sys.exit("There is nothing to plot: no line has a random draw beside a peer.")
    speeds = [1, *(pair.speed for pairs in groups.values() for pair in pairs)]
    panels = "".join(spell_panel(*names, pairs) for names, pairs in groups.items())
    rows = (len(groups) + 1) // 2
    script = (
        f"set encoding utf8\nset terminal svg size 1040,{340 * rows} background 'white'\n"
        f"set multiplot layout {rows},2\nset yrange [{min(speeds) / 1.2}:{max(speeds) * 1.2}]\n"
        f"{PLOT_SETTINGS}{panels}unset multiplot\n"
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
