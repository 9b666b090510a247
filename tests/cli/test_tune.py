"""wefft tune, and its wisdom in the other commands."""

import json
import re

from harness import CommandTest

QUICK = ["8x6x10", "-o", "warmup=0 repeats=1"]


class Tune(CommandTest):
    def test_ranks_the_candidates_and_writes_wisdom(self):
        result = self.wefft("tune", *QUICK, ranks=2)
        self.assertEqual(result.returncode, 0, result.stderr)
        rows = re.findall(r"^ +(\d+) +([\d.]+) .*B  (.*)$", result.stdout, re.MULTILINE)
        timed = re.findall(r", trial \d+: .* ms ", result.stderr)
        self.assertEqual([int(row[0]) for row in rows], list(range(1, len(timed) + 1)))
        times = [float(row[1]) for row in rows[1:]]
        self.assertEqual(times, sorted(times))
        for part in ["grid=1x2", "transport=p2p", "chunks=2", "default"]:
            self.assertTrue(any(part in row[2] for row in rows), part)
        chosen, note = rows[0][2].split(" (")
        self.assertIn("chosen", note)
        self.assertIn(f"choice   {chosen}\n", (self.folder / "wefft.wisdom").read_text())
        words = ["bench", *QUICK, "--json", "-o", "effort=patient wisdom=wefft.wisdom"]
        report = json.loads(self.succeed(*words, ranks=2))
        self.assertIn(f"options: {report['options']}\n", result.stdout)

    def test_searches_anew_into_any_file(self):
        name = 'it\'s "mine", really.txt'
        for _ in range(2):
            text = self.succeed("tune", *QUICK, "-o", "effort=measure", "--wisdom", name, ranks=2)
            self.assertIn("grid=1x2", text)
            self.assertNotIn("p2p", text)
            self.assertEqual([path.name for path in self.folder.iterdir()], [name])
            self.assertEqual((self.folder / name).read_text().count("problem "), 2)

    def test_without_wisdom_or_time(self):
        text = self.succeed("tune", *QUICK, "-o", "wisdom=none time_limit=0")
        self.assertIn("time limit", text)
        self.assertEqual(self.contents(), {})

    def test_mistakes(self):
        self.write(b"wefft wisdom 1\n\nmy notes\n", "wefft.wisdom")
        self.refuse('"wefft.wisdom": line 3', "tune", *QUICK, ranks=2)
        self.refuse("in quotes", "tune", *QUICK, "-o", "wisdom=my file", ranks=2)
        self.refuse("it is a folder", "tune", *QUICK, "--wisdom", ".", ranks=2)
