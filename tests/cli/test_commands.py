"""The command line itself, and wefft bench, plan and info."""

import json
import os
import random
import re
import subprocess
from unittest import mock

from harness import NO_MEMORY, UNSUPPORTED, WEFFT, CommandTest
from walls import WALL_KINDS


def printed(*words):
    return subprocess.run([WEFFT, *words], capture_output=True, text=True, check=True).stdout


def spelled(value):
    return ",".join(map(str, value)) if isinstance(value, list) else value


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
        self.assertEqual(text.split("\nChecks on 2 ranks:\n")[0], self.succeed("info"))

    def test_info_checks_the_transports_under_a_launcher(self):
        offered, checks = self.succeed("info", ranks=2).split("\nChecks on 2 ranks:\n")
        self.assertEqual(
            re.findall(r"^transport (.*): available$", offered, re.MULTILINE),
            re.findall(r"^transport (.*?): (?:works|fails: .+)$", checks, re.MULTILINE),
        )
        self.assertIn("transport p2p (host): works\n", checks)
        self.assertIn("default (host): shared\n", checks)

    def test_info_checks_each_transport_whatever_the_environment_names(self):
        with mock.patch.dict(os.environ, WEFFT_OPTIONS="transport=shared node_size=1"):
            text = self.succeed("info", ranks=2)
        self.assertIn("transport p2p (host): works\n", text)
        self.assertIn("transport shared (host): works\n", text)
        self.assertRegex(text, r"default \(host\): fails: .*several nodes")

    def test_plan_for_ranks_that_do_not_run(self):
        self.assertIn("4096", self.succeed("plan", "512x512x512", "--ranks", "4096"))

    def test_plan_refuses_a_transport_that_a_run_would(self):
        options = ["8x8", "-o", "transport=shared node_size=1"]
        self.refuse("several nodes", "bench", *options, code=UNSUPPORTED, ranks=2)
        self.refuse("several nodes", "plan", *options, "--ranks=2", code=UNSUPPORTED)
        self.succeed("plan", *options, "--ranks=1")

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

    def test_bench_verifies_the_hartley_kind(self):
        for words in (["--kinds=dht,dht", "--points=7,20"], ["--kinds=dht,fft", "--type=c128"]):
            with self.subTest(words=words):
                text = self.succeed("bench", "12x21", *words, "--json", "--runs=1", ranks=2)
                self.assertLess(json.loads(text)["forward_error"], 1e-15)

    def test_bench_verifies_every_kind_with_modes_points_and_batches(self):
        draw = random.Random(1)
        for case, kind in enumerate(2 * ["fft", *WALL_KINDS]):
            shape = [draw.randint(2, 24) for _ in range(3)]
            wanted = {
                "kinds": draw.sample([kind, "fft", draw.choice(WALL_KINDS)], 3),
                "modes": [draw.choice([n, draw.randint(1, n)]) for n in shape],
                "points": [draw.choice([n, draw.randint(1, n)]) for n in shape],
                "batch": draw.randint(1, 3),
                "type": draw.choice(["f64", "f32", "c128", "c64"]),
                "norm": draw.choice(["backward", "forward", "none"]) if case % 2 else "ortho",
            }
            with self.subTest(shape=shape, **wanted):
                words = [f"--{key}={spelled(value)}" for key, value in wanted.items()]
                words += ["--json", "--runs=1", *(["--in-place"] if case % 4 == 0 else [])]
                text = self.succeed("bench", spelled(shape), *words, ranks=case % 3 + 1)
                report = json.loads(text)
                self.assertEqual({key: report[key] for key in wanted}, wanted)

    def test_bench_allows_for_single_precision_on_the_wire(self):
        text = self.succeed("bench", "16x16x16", "-o", "wire=f32", "--json", ranks=2)
        self.assertTrue(1e-9 < json.loads(text)["forward_error"] < 5e-7, text)

    def test_problems_are_spelled_alike(self):
        flags = ["--kinds=dst1,fft,fft", "--modes=9x8x8", "--points=9x12x6", "--batch=3"]
        table = self.succeed("bench", "9x12x12", *flags)
        self.assertIn("points      9x12x6\nmodes       9x8x8\nbatch       3\n", table)
        plans = {self.succeed("plan", "9x12x12", "--ranks=4", *flags[:n]) for n in range(5)}
        self.assertEqual(len(plans), 5)
        quick = "wisdom=none effort=measure repeats=1"
        self.assertIn("options: ", self.succeed("tune", "9x12x12", *flags, "-o", quick, ranks=2))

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
            ("--modes needs one length per axis: 2 for shape 8x8, not 1", "bench 8x8 --modes 4"),
            ("--points needs one length per axis", "plan 8x8 --points 4x4x4"),
            ("axis 1 has length 8", "tune 8x8 --modes 8x9"),
            ("DCT-I needs 2 points", "bench 1x8 --kinds dct1,fft"),
            ("--batch takes a whole number", "bench 8x8 --batch 0"),
            ("shape '8x0'", "bench 8x0"),
            ("shape '1,024'", "bench 1,024"),
            ("shape '9223372036854775808'", "plan 9223372036854775808"),
            ("more than 8 axes", "plan 2x2x2x2x2x2x2x2x2"),
            ("--ranks takes a whole number", "plan 8x8 --ranks 2.5"),
        ]:
            with self.subTest(line=line):
                self.refuse(cause, *line.split(), ranks=2)

    def test_limits(self):
        def inherited(length):
            return {"wrapper": ["env", f"WEFFT_OPTIONS={'chunks=2':>{length}}"]}

        self.succeed("bench", "8x8", "-o", "chunks=2".rjust(15998), **inherited(16383))
        self.refuse("longer than 15998 bytes", "bench", "8x8", "-o", " " * 15999)
        self.refuse("longer than 16383 bytes", "bench", "8x8", **inherited(16384))
        self.refuse("more than 2^56 elements", "bench", str(2**56 + 1))
        self.refuse("512.12 PiB", "bench", str(2**56), code=NO_MEMORY)

    def test_no_gpu(self):
        hidden = ["env", "CUDA_VISIBLE_DEVICES="]
        words = ["bench", "8x8", "--platform", "cuda"]
        message = self.refuse(" no ", *words, code=UNSUPPORTED, ranks=2, wrapper=hidden)
        self.assertRegex(message, "no usable GPU|no CUDA platform")
