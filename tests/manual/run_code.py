"""Compiles and runs the manual's programs in one language, and compares what they print."""

import argparse
import os
import shlex
import shutil
import subprocess
import sys
import tempfile
from pathlib import Path

from pages import pages
from programs import SCAFFOLDS, SUFFIXES, ManualError, programs_of

SKIPPED = 77


def run(command, folder):
    """Its output. Exit code 77 skips the whole test."""
    result = subprocess.run(
        command, cwd=folder, stdin=subprocess.DEVNULL, capture_output=True, text=True, check=False
    )
    if result.returncode == SKIPPED:
        print(result.stdout, end="")
        sys.exit(SKIPPED)
    if result.returncode:
        raise ManualError(f"{shlex.join(command)} failed:\n{result.stdout}{result.stderr}")
    return result.stdout


def build(program, compiler, folder):
    """The command that starts one rank."""
    source = f"program{SUFFIXES[program.language]}"
    for name, text in {source: program.source, **program.fragments}.items():
        (folder / name).write_text(text, encoding="utf-8")
    if program.language == "python":
        return [sys.executable, "-B", "-W", "error", source]
    if program.language == "fortran":
        package, flags = "wefft-dtfft" if "use dtfft" in program.source else "wefft-fortran", []
    else:
        package = "wefft-dtfft" if "<dtfft.h>" in program.source else "wefft"
        flags = ["-Wall", "-Werror", f"-I{SCAFFOLDS}", "-lm"]
    libraries = shlex.split(run(["pkg-config", "--cflags", "--libs", package], folder))
    run([*compiler, source, *libraries, *flags, "-o", "program"], folder)
    return [str(folder / "program")]


def try_program(program, arguments, folder):
    """What was done."""
    command = build(program, arguments.compiler, folder)
    if program.needs_gpu and not arguments.gpu:
        return "compiled only, since it needs a GPU"
    output = run([*arguments.launcher, str(program.ranks), *command], folder)
    if program.output is None:
        return f"ran on {program.ranks} ranks"
    if sorted(output.splitlines()) != sorted(program.output.splitlines()):
        raise ManualError(f"it printed\n{output}but the manual says\n{program.output}")
    return f"printed what the manual says, on {program.ranks} ranks"


def main():
    parser = argparse.ArgumentParser(description=__doc__)
    parser.add_argument("language", choices=SUFFIXES)
    parser.add_argument("--launcher", type=shlex.split, required=True, help="up to the rank count")
    parser.add_argument("--compiler", type=shlex.split)
    parser.add_argument("--gpu", action="store_true", help="only the programs that need a GPU")
    parser.add_argument("--torch", action="store_true", help="the programs that need PyTorch")
    parser.add_argument("--page", type=Path, help="this page, in place of the manual")
    arguments = parser.parse_args()
    if arguments.compiler and not shutil.which("pkg-config"):
        print("skipped: no pkg-config")
        return SKIPPED
    os.environ.pop("PYTHONUNBUFFERED", None)  # it would let the ranks' lines run into each other

    programs = [
        program
        for page in ([arguments.page] if arguments.page else pages())
        for program in programs_of(page)
        if program.language == arguments.language
        and (program.needs_gpu or not arguments.gpu)
        and program.needs_torch == arguments.torch
    ]
    failures = 0
    for program in programs:
        with tempfile.TemporaryDirectory() as folder:
            try:
                print(f"{program.name}: {try_program(program, arguments, Path(folder))}")
            except ManualError as error:
                print(f"{program.name}: FAILED: {error}")
                failures += 1
    return 1 if failures or not programs else 0


if __name__ == "__main__":
    sys.exit(main())
