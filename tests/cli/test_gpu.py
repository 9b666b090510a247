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
