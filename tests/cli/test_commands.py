"""The command line itself, and wefft bench, plan and info."""

import json
import subprocess

from harness import UNSUPPORTED, WEFFT, CommandTest


def printed(*words):
    return subprocess.run([WEFFT, *words], capture_output=True, text=True, check=True).stdout


class Commands(CommandTest):
    def test_help_and_version(self):
        self.assertRegex(printed("--version"), r"^wefft \d+\.\d+\.\d+\n$")
        for command, flag in [("bench", "--json"), ("fft", "--backward"), ("plan", "--ranks")]:
            self.assertIn(f"wefft {command} ", printed("--help"))
            self.assertIn(flag, printed(command, "--help"))
            self.assertIn("transport", printed("help", command))

    def test_info_prints_once(self):
        text = self.succeed("info", ranks=2)
        self.assertIn(printed("--version").split()[1], text)
        self.assertEqual(text, self.succeed("info"))

    def test_plan_for_ranks_that_do_not_run(self):
        self.assertIn("4096", self.succeed("plan", "512x512x512", "--ranks", "4096"))

    def test_bench_table(self):
        text = self.succeed("bench", "12x10x9", "--runs", "2", ranks=2)
        self.assertIn("12x10x9 f64, kinds fft,fft,fft, norm backward, out of place", text)
        self.assertRegex(text, r"\nround trip( +\d+\.\d{3}){3}\n")

    def test_bench_verifies_and_reports(self):
        for ranks, shape, flags in [
            (1, [10007], {"type": "c128"}),
            (3, [13, 17, 19], {"type": "f32", "norm": "none", "in_place": True}),
            (9, [2, 2, 2], {"type": "c64", "norm": "ortho"}),
            (4, [6, 5, 4], {"kinds": ["rfft", "none", "fft"], "norm": "forward"}),
            (2, [6, 5], {"kinds": ["none", "none"]}),
        ]:
            with self.subTest(shape=shape):
                words = ["bench", "x".join(map(str, shape)), "--json", "--runs=3"]
                words += [f"--{key}={flags[key]}" for key in ("type", "norm") if key in flags]
                words += ["--kinds", ",".join(flags["kinds"])] if "kinds" in flags else []
                words += ["--in-place"] if "in_place" in flags else []
                report = json.loads(self.succeed(*words, ranks=ranks))
                wanted = {"shape": shape, "ranks": ranks, "runs": 3, **flags}
                self.assertEqual({key: report[key] for key in wanted}, wanted)
                bound = 5e-7 if report["type"] in ("f32", "c64") else 1e-15
                self.assertLess(report["forward_error"], bound)
                trip = report["round_trip_seconds"]
                self.assertTrue(0 < trip["fastest"] <= trip["median"] <= trip["slowest"], trip)

    def test_spellings(self):
        for shape, kinds in [("(4, 6)", "FFT, None"), (" 4 \u00d7 6", "fft none"), ("4X6\r", "")]:
            with self.subTest(shape=shape):
                words = ["--type", "Complex64", "-o", "transport=p2p", "-o", "Chunks=3"]
                words += ["--kinds", kinds or "fft,none", "--json"]
                report = json.loads(self.succeed("bench", *words, shape, ranks=2))
                found = [report[key] for key in ("shape", "type", "kinds")]
                self.assertEqual(found, [[4, 6], "c64", ["fft", "none"]])
                self.assertLessEqual({"transport=p2p", "chunks=3"}, set(report["options"].split()))

    def test_mistakes(self):
        for cause, line in [
            ("name a command", ""),
            ("unknown command 'bnech'", "bnech 8x8"),
            ("usage: wefft fft IN.npy OUT.npy", "fft in.npy"),
            ("unexpected '8'", "bench 8 8"),
            ("plan has no flag --json", "plan 8x8 --json"),
            ("--type needs a value", "bench 8x8 --type"),
            ("--json takes no value", "bench 8x8 --json=no"),
            ("unknown type 'f16'; choose from f64, f32, c128, c64", "bench 8x8 --type f16"),
            ("unknown kind ''", "bench 8x8 --kinds fft,,fft"),
            ("one kind per axis", "bench 8x8 --kinds fft"),
            ("shape '8x0'", "bench 8x0"),
            ("shape '1,024'", "bench 1,024"),
            ("shape '9223372036854775808'", "plan 9223372036854775808"),
            ("more than 8 axes", "plan 2x2x2x2x2x2x2x2x2"),
            ("--ranks takes a whole number", "plan 8x8 --ranks 2.5"),
        ]:
            with self.subTest(line=line):
                self.refuse(cause, *line.split(), ranks=2)

    def test_no_gpu(self):
        hidden = ["env", "CUDA_VISIBLE_DEVICES="]
        words = ["bench", "8x8", "--platform", "cuda"]
        message = self.refuse(" no ", *words, code=UNSUPPORTED, ranks=2, wrapper=hidden)
        self.assertRegex(message, "no usable GPU|no CUDA platform")
