"""The Taylor-Green vortex at Re = 1600, with NumPy or CuPy: rotational form, RK4 and the 3/2 rule.

    mpiexec -n 4 python taylor_green.py 64 1 --checkpoints run --plot spectrum.png

Every 0.1 it prints the time, the energy, the enstrophy and the dissipation. In between, standard
error shows its progress and the largest speed, as |u| + |v| + |w|.
"""

import argparse
import importlib
import math
import sys
import time
from pathlib import Path
from typing import Any

import numpy as np
import wefft
from mpi4py import MPI

VISCOSITY, TIME_STEP, STEPS_PER_REPORT = 1 / 1600, 0.01, 10
MOST_TURN = 2.5  # RK4 is stable while the fastest mode turns by less than 2.83 in a step
COMM = MPI.COMM_WORLD

# Velocity x vorticity at one point, and the largest |u| + |v| + |w| so far. Doubles that are not
# negative compare as their bits do.
CROSS_ON_GPU = """
for (int c = 0; c < 3; c++)
    to[c] = from[(c + 1) % 3] * from[3 + (c + 2) % 3] - from[(c + 2) % 3] * from[3 + (c + 1) % 3];
double speed = fabs(from[0]) + fabs(from[1]) + fabs(from[2]);
if (speed > *(double *)context)
    atomicMax((unsigned long long *)context, (unsigned long long)__double_as_longlong(speed));
"""


def cross(a: Any, b: Any, out: Any) -> None:
    for c in range(3):
        out[c] = a[(c + 1) % 3] * b[(c + 2) % 3] - a[(c + 2) % 3] * b[(c + 1) % 3]


def cross_on_host(points: wefft.Points) -> None:
    velocity = points.input[:3]
    cross(velocity, points.input[3:], points.output)
    np.maximum(points.context, abs(velocity).sum(axis=0).max(), out=points.context)


class Flow:
    """`state` is this rank's part of the velocity's spectrum, with the components first."""

    def __init__(self, modes: tuple[int, ...], on_gpu: bool) -> None:
        self.xp: Any = importlib.import_module("cupy") if on_gpu else np
        self.modes = modes
        # The transforms pad and truncate. This norm makes the spectrum independent of the padding.
        self.advection = wefft.Operator(
            [wefft.next_fast_size((3 * n + 1) // 2, "rfft") for n in modes],
            modes=modes,
            norm="forward",
            fields=(6, 3),
            function=cross_on_host,
            source=CROSS_ON_GPU,
            platform="cuda" if on_gpu else "host",
            comm=COMM,
        )
        self.k = self.advection.wavenumbers(like=self.xp)
        self.ik = [1j * k for k in self.k]
        self.square = sum(k**2 for k in self.k)
        self.weights = self.advection.weights(like=self.xp)
        self.fields = self.advection.empty(6, like=self.xp)  # the velocity, then the vorticity
        self.state = self.advection.empty(3, like=self.xp)
        self.speed = self.xp.zeros(1)

    def start_vortex(self) -> None:
        plan, xp = self.advection, self.xp
        axes = zip(plan.in_box.slices, plan.in_shape, strict=True)
        x, y, z = xp.ix_(*(2 * math.pi / n * xp.arange(n)[mine] for mine, n in axes))
        plan.forward(xp.sin(x) * xp.cos(y) * xp.cos(z), self.state[0])
        plan.forward(-xp.cos(x) * xp.sin(y) * xp.cos(z), self.state[1])
        self.state[2] = 0

    def slope(self, u: Any) -> Any:
        """The advection without the pressure's part of it, and the friction."""
        self.fields[:3] = u
        cross(self.ik, u, self.fields[3:])
        slope = self.advection.apply(self.fields, context=self.speed)
        pressure = sum(k * slope[c] for c, k in enumerate(self.k)) / self.xp.maximum(self.square, 1)
        for c, k in enumerate(self.k):
            slope[c] -= k * pressure + VISCOSITY * self.square * u[c]
        return slope

    def step(self) -> None:
        """Collective. Advances by TIME_STEP, in several parts where the CFL limit asks."""
        left = TIME_STEP
        while left > 0:
            self.speed[0] = 0
            slope = self.slope(self.state)
            turn = self.largest_speed() * left * max(self.modes) / 2
            dt = left / max(1, math.ceil(turn / MOST_TURN))
            total = slope.copy()
            for reach, share in [(0.5, 2), (0.5, 2), (1, 1)]:
                slope = self.slope(self.state + reach * dt * slope)
                total += share * slope
            self.state += dt / 6 * total
            left -= dt

    def largest_speed(self) -> float:
        """Collective. Of the last step."""
        speed: float = COMM.allreduce(float(self.speed[0]), MPI.MAX)
        return speed

    def energies(self, u: Any) -> Any:
        """What each mode adds to the mean of u.u / 2."""
        return self.weights * (abs(u) ** 2).sum(axis=0) / 2

    def energy_and_enstrophy(self) -> list[float]:
        """Collective."""
        curl = self.fields[3:]
        cross(self.ik, self.state, curl)
        return [COMM.allreduce(float(self.energies(u).sum())) for u in (self.state, curl)]

    def spectrum(self) -> Any:
        """Collective. The energy in each shell of unit width."""
        shells = self.xp.rint(self.xp.sqrt(self.square)).astype(int).ravel()
        count = round(math.hypot(*self.advection.in_shape) / 2) + 1
        mine = np.zeros(count)
        if shells.size:
            mine += self.xp.bincount(shells, self.energies(self.state).ravel(), count).tolist()
        return COMM.allreduce(mine)


def restart(flow: Flow, folder: Path, steps: int) -> int:
    """Collective. Loads the last checkpoint up to `steps`, whatever ranks wrote it, or returns 0.

    The step is the file's name, so a restart needs no other record of the time.
    """
    step = 0
    if COMM.rank == 0:
        folder.mkdir(parents=True, exist_ok=True)
        saved = [int(path.stem) for path in folder.glob("*.npy") if path.stem.isdecimal()]
        step = max((each for each in saved if each <= steps), default=0)
    if step := COMM.bcast(step):
        flow.advection.load_out(checkpoint(folder, step), flow.state)
    return step


def checkpoint(folder: Path, step: int) -> Path:
    return folder / f"{step:06}.npy"


def show_progress(text: str) -> None:
    """The next line that is printed covers this one."""
    if COMM.rank == 0:
        print(f"{text:45}\r", end="", file=sys.stderr, flush=True)


def report(flow: Flow, step: int) -> None:
    energy, enstrophy = flow.energy_and_enstrophy()
    if COMM.rank == 0:
        now, dissipation = step * TIME_STEP, 2 * VISCOSITY * enstrophy
        print(f"{now:5.2f} {energy:.12f} {enstrophy:.12f} {dissipation:.8f}", flush=True)


def run(flow: Flow, steps: int, folder: Path | None, is_quiet: bool) -> None:
    flow.start_vortex()
    first, began = restart(flow, folder, steps) if folder else 0, time.monotonic()
    report(flow, first)
    for step in range(first + 1, steps + 1):
        flow.step()
        if step % STEPS_PER_REPORT == 0 or step == steps:
            report(flow, step)
            if folder:
                flow.advection.save_out(checkpoint(folder, step), flow.state)
        elif not is_quiet:
            left = (time.monotonic() - began) / (step - first) * (steps - step)
            speed = flow.largest_speed()
            show_progress(f"step {step}/{steps}, speed {speed:.3f}, {left:.0f} s left")


def plot(spectrum: Any, end_time: float, path: Path) -> None:
    figure = importlib.import_module("matplotlib.figure").Figure(layout="constrained")
    axes = figure.subplots()
    shells = np.flatnonzero(spectrum > 1e-30)
    axes.loglog(shells, spectrum[shells], ".-")
    axes.set(xlabel="k", ylabel="E(k)", title=f"Taylor-Green vortex at t = {end_time:g}")
    figure.savefig(path)


def lengths(text: str) -> tuple[int, ...]:
    given = tuple(int(word) for word in text.split("x"))
    if len(given) not in (1, 3) or min(given) < 3:
        raise argparse.ArgumentTypeError("give one length or three, each 3 or more")
    return given * (3 // len(given))


def main() -> None:
    parser = argparse.ArgumentParser(description="The Taylor-Green vortex at Re = 1600.")
    parser.add_argument("modes", type=lengths, nargs="?", default="32", help="64, or 17x19x23")
    parser.add_argument("end_time", type=float, nargs="?", default=0.1)
    parser.add_argument("--gpu", action="store_true", help="run on GPUs, with CuPy")
    parser.add_argument("--checkpoints", type=Path, help="a folder to restart from, and to save in")
    parser.add_argument("--plot", type=Path, help="a picture of the last energy spectrum")
    parser.add_argument("--quiet", action="store_true", help="show no progress line")
    arguments = parser.parse_args()
    if not 0 <= arguments.end_time < 1e6:
        parser.error("the end time must be from 0 to a million")
    if arguments.plot:
        # What the plot lacks shows now, and not after the run.
        importlib.import_module("matplotlib")
        if not COMM.bcast(arguments.plot.parent.is_dir()):
            parser.error(f"there is no folder {arguments.plot.parent} for the plot")
    flow = Flow(arguments.modes, arguments.gpu)
    run(flow, round(arguments.end_time / TIME_STEP), arguments.checkpoints, arguments.quiet)
    if arguments.plot:
        spectrum = flow.spectrum()
        if COMM.rank == 0:
            plot(spectrum, arguments.end_time, arguments.plot)


if __name__ == "__main__":
    main()
