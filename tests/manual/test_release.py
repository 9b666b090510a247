"""The files of release 0.1.0 are unchanged, and its wisdom still answers its problems.

test_release.py WEFFT LAUNCHER... RANK_COUNT_FLAG
"""

import hashlib
import re
import subprocess
import sys
import tempfile
import unittest
from pathlib import Path

import numpy as np
from pages import ROOT, read

WEFFT, *LAUNCHER = sys.argv[1:]
FOLDER = ROOT / "tests/release_0.1.0"
CHECKSUM_OF_LIST = "7779733704921527065763c7651e4280fcd2e33671019172c8a1e9969d7c27cc"
HARDWARE = re.compile(r'hardware=(".*"|\S+)')


def checksum(path: Path) -> str:
    return hashlib.sha256(path.read_bytes()).hexdigest()


class Release(unittest.TestCase):
    def setUp(self) -> None:
        scratch = tempfile.TemporaryDirectory()
        self.addCleanup(scratch.cleanup)
        self.scratch = Path(scratch.name)

    def log_of(self, ranks: str, *words: str) -> str:
        result = subprocess.run(
            [*LAUNCHER, ranks, WEFFT, *words, "-o", "log=on"],
            cwd=self.scratch,
            stdin=subprocess.DEVNULL,
            capture_output=True,
            text=True,
            timeout=120,
            check=False,
        )
        self.assertEqual(result.returncode, 0, result.stderr)
        return result.stderr

    def wisdom_for_this_processor(self) -> str:
        self.log_of("1", "tune", "4", "--wisdom", "fresh", "-o", "effort=measure repeats=1")
        (here,) = set(HARDWARE.findall(read(self.scratch / "fresh")))
        if "model name\t: AMD EPYC\n" in read(Path("/proc/cpuinfo")):  # the one that wrote the file
            self.assertRegex(here, r'^"AMD EPYC \((avx512|avx2|portable)\)"$')
        return HARDWARE.sub(lambda _: f"hardware={here}", read(FOLDER / "tuned.wisdom"))

    def test_no_file_has_changed(self) -> None:
        self.assertEqual(checksum(FOLDER / "SHA256SUMS"), CHECKSUM_OF_LIST)
        files = sorted(path for path in FOLDER.iterdir() if path.name != "SHA256SUMS")
        found = [f"{checksum(path)}  {path.name}" for path in files]
        self.assertEqual(found, read(FOLDER / "SHA256SUMS").splitlines())

    def test_every_entry_answers_its_problem(self) -> None:
        """An entry that may move the boxes answers a search, and one that keeps them the rest."""
        text = self.wisdom_for_this_processor()
        (self.scratch / "wisdom").write_text(text, encoding="utf-8")
        np.save(self.scratch / "field.npy", np.ones((6, 8, 10)))
        chosen = []
        for line in read(FOLDER / "wisdom_runs.txt").splitlines():
            ranks, command, *words = line.split()
            for effort in ["patient", "estimate"] if command == "bench" else ["patient"]:
                log = self.log_of(ranks, command, *words, "--wisdom=wisdom", f"-oeffort={effort}")
                chosen += re.findall(r"chosen from wisdom: (.*)", log)
        self.assertEqual(chosen, re.findall(r"^choice +(.*)", text, re.MULTILINE))
        self.assertEqual(read(self.scratch / "wisdom"), text)


if __name__ == "__main__":
    unittest.main(argv=sys.argv[:1])
