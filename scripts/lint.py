"""Runs every formatter and linter over the sources: scripts/lint.py BUILD_FOLDER."""

import json
import os
import re
import shutil
import subprocess
import sys
import sysconfig
import tempfile
from concurrent.futures import ThreadPoolExecutor
from pathlib import Path

ROOT = Path(__file__).resolve().parent.parent
EXTENSION = ROOT / "bindings" / "python"
GCC_ONLY = re.compile(r"-mstringop-strategy=\S+")  # flags that clang refuses
Entry = dict[str, str]  # of compile_commands.json


def sources() -> list[Path]:
    folders = [path for path in ROOT.iterdir() if path.is_dir() and path.name != ".git"]
    ours = [path for path in folders if not is_build_folder(path)]
    files = (path.relative_to(ROOT) for folder in ours for path in folder.rglob("*"))
    return sorted(path for path in files if path.is_file() and not is_hidden(path))


def is_build_folder(path: Path) -> bool:
    return path.name.startswith("build") or (path / "CMakeCache.txt").exists()


def is_hidden(path: Path) -> bool:
    return any(part.startswith(".") and part != ".ci" for part in path.parts)


def is_shell_script(path: Path) -> bool:
    return path.read_bytes().startswith((b"#!/bin/sh", b"#!/bin/bash"))


def clang_tool(name: str) -> str:
    """Versions disagree on details, and the project keeps to 14 where that is installed."""
    return shutil.which(f"{name}-14") or name


def passes(command: list[str], files: list[Path]) -> bool:
    if not files:
        return True
    print(f"{' '.join(command)}: {len(files)} files", flush=True)
    return subprocess.run([*command, *files], check=False).returncode == 0


def borrow_flags(file: Path, compiled: dict[Path, Entry]) -> Entry:
    """The command of the nearest file that is compiled with MPI."""
    lenders = [path for path, entry in compiled.items() if "WITHOUT_MPI" not in entry["command"]]
    entry = compiled[max(lenders, key=lambda path: len(os.path.commonpath([path, file])))]
    return {key: text.replace(entry["file"], str(file)) for key, text in entry.items()}


def extension_flags(file: Path, compiled: dict[Path, Entry]) -> Entry:
    """Only pip compiles the Python extension, so its command is put together here."""
    lender = borrow_flags(ROOT / "src" / "api" / file.name, compiled)
    includes = re.findall(r"(?:-I|-isystem )\S+", lender["command"])
    nanobind = Path(sysconfig.get_path("purelib"), "nanobind", "include")
    includes += [f"-isystem {folder}" for folder in (nanobind, sysconfig.get_path("include"))]
    flags = "-std=c++17 -Wall -Wextra -DOMPI_SKIP_MPICXX -DMPICH_SKIP_MPICXX"
    command = f"c++ {flags} {' '.join(includes)} -c {file}"
    return {"directory": lender["directory"], "command": command, "file": str(file)}


def flags_of(file: Path, compiled: dict[Path, Entry]) -> Entry:
    if file.parent == EXTENSION:
        return extension_flags(file, compiled)
    return compiled.get(file) or borrow_flags(file, compiled)


def tidy_passes(build: Path, files: list[Path]) -> bool:
    """Checks each file once, as first compiled; one that is not compiled borrows another's flags.

    Each gets a process of its own, since clang-tidy misjudges va_list after its first file.
    """
    print(f"clang-tidy: {len(files)} files", flush=True)
    entries = json.loads((build / "compile_commands.json").read_text())
    compiled = {Path(entry["file"]).resolve(): entry for entry in reversed(entries)}
    chosen = [flags_of(ROOT / file, compiled) for file in files]
    for entry in chosen:
        entry["command"] = GCC_ONLY.sub("", entry["command"])
    cache = (build / "CMakeCache.txt").read_text()
    cuda = re.findall(r"^WEFFT_CUDA_INCLUDE_DIR:\w+=(.*)", cache, re.MULTILINE)
    flags = ["-Wno-unknown-warning-option", *(f"-idirafter{folder}" for folder in cuda)]

    with tempfile.TemporaryDirectory() as database:
        Path(database, "compile_commands.json").write_text(json.dumps(chosen))
        command = [clang_tool("clang-tidy"), "--quiet", "-p", database]
        command += [f"--extra-arg={flag}" for flag in flags]

        def check(file: Path) -> bool:
            result = subprocess.run([*command, file], capture_output=True, text=True, check=False)
            missing = re.search(r"'\S+' file not found", result.stdout)
            if missing and file.resolve() not in compiled and not os.environ.get("CI"):
                print(f"{file}: skipped, {missing[0]}", flush=True)
                return True
            if result.returncode:
                print(result.stdout + result.stderr, end="", flush=True)
            return result.returncode == 0

        with ThreadPoolExecutor(os.cpu_count()) as pool:
            verdicts = list(pool.map(check, files))
    return all(verdicts)


def main() -> int:
    build = Path(sys.argv[1]).resolve()
    os.chdir(ROOT)
    files = sources()
    c_family = [
        path for path in files if path.suffix in (".c", ".h", ".cu", ".cuh", ".cpp", ".hpp")
    ]
    python = [path for path in files if path.suffix in (".py", ".pyi")]
    typed = [path for path in python if "tests" not in path.parts]
    tidy = [path for path in files if path.suffix == ".c"]
    tidy += [path.relative_to(ROOT) for path in sorted(EXTENSION.glob("*.cpp"))]
    ruff, mypy = (str(Path(sys.executable).with_name(name)) for name in ("ruff", "mypy"))
    verdicts = {
        "clang-format": passes([clang_tool("clang-format"), "--dry-run", "--Werror"], c_family),
        "ruff check": passes([ruff, "check", "--no-cache"], python),
        "ruff format": passes([ruff, "format", "--no-cache", "--diff"], python),
        "mypy": passes([mypy, "--strict", "--cache-dir", str(build / "mypy")], typed),
        "shellcheck": passes(["shellcheck"], [path for path in files if is_shell_script(path)]),
        "clang-tidy": tidy_passes(build, tidy),
    }
    failed = [name for name, passed in verdicts.items() if not passed]
    print(f"Lint failed: {', '.join(failed)}" if failed else "Lint passed")
    return 1 if failed else 0


if __name__ == "__main__":
    sys.exit(main())
