"""The command on the CUDA platform."""

import json
import os

import numpy as np
from harness import UNSUPPORTED, CommandTest, random_array

CUDA = ("--platform", "cuda")


class Gpu(CommandTest):
    def setUp(self):
        super().setUp()
        if os.environ.get("WEFFT_REQUIRE_GPU") != "1":
            probe = self.wefft("bench", "2", *CUDA)
            if probe.returncode == UNSUPPORTED:
                self.skipTest(probe.stderr.strip())

    def test_fft(self):
        field = np.asfortranarray(random_array((33, 20, 18), ">f4"))
        found = self.fft(field, *CUDA, ranks=3)
        self.assert_matches(found, np.fft.rfftn(field.astype("f8")), "c8")
        field = random_array((3, 700, 601))
        words = ["--backward", "--shape", "3x700x601", "--in-place", *CUDA]
        self.assert_matches(self.fft(np.fft.rfftn(field), *words, ranks=2), field, "f8")

    def test_bench(self):
        words = ["bench", "64x48x50", "--type", "c128", "--norm", "none", "--json", *CUDA]
        report = json.loads(self.succeed(*words, ranks=2))
        self.assertEqual(report["platform"], "cuda")
        self.assertLess(report["forward_error"], 1e-15)

    def test_bench_with_walls_modes_points_and_a_batch(self):
        words = ["--kinds=dct2,fft,fft", "--modes=20x16x15", "--points=30x24x12", "--batch=3"]
        report = json.loads(self.succeed("bench", "30x24x25", *words, "--json", *CUDA, ranks=2))
        self.assertLess(max(report["forward_error"], report["round_trip_error"]), 2e-15)
