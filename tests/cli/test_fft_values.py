"""wefft fft gives NumPy's values, in the types of scipy.fft."""

import numpy as np
from harness import CommandTest, random_array
from walls import WALL_KINDS, wall_transform

RESULT_TYPES = {
    "c8": "f2 f4 c8",
    "c16": "b1 i1 i2 i4 i8 u1 u2 u4 u8 f8 longdouble c16 clongdouble",
}


class Values(CommandTest):
    def test_every_type_swapped_or_not(self):
        for result_type, names in RESULT_TYPES.items():
            for name in names.split():
                for dtype in {np.dtype(name).newbyteorder(order) for order in "<>"}:
                    with self.subTest(dtype=dtype.str):
                        field = random_array((3, 5), dtype)
                        if dtype.kind == "c":
                            wanted = np.fft.fftn(field.astype("c16"))
                        else:
                            wanted = np.fft.rfftn(field.astype("f8"))
                        self.assert_matches(self.fft(field), wanted, result_type)

    def test_every_half_precision_value(self):
        field = np.arange(1 << 16, dtype="u2").view("f2")
        np.testing.assert_array_equal(self.fft(field, "--kinds", "none"), field.astype("f4"))

    def test_shapes_orders_and_empty_ranks(self):
        for shape, order, ranks in [
            ((1,), "C", 2),
            ((1009,), "C", 3),
            ((2, 2, 3), "C", 9),
            ((2, 2, 3), "F", 7),
            ((1, 7, 6), "C", 4),
            ((13, 17, 19), "F", 3),
            ((2, 3, 1, 2, 3, 2, 2, 4), "F", 5),
        ]:
            with self.subTest(shape=shape, order=order, ranks=ranks):
                field = np.asarray(random_array(shape), order=order)
                self.assert_matches(self.fft(field, ranks=ranks), np.fft.rfftn(field))

    def test_empty_arrays(self):
        for shape, kinds, ranks, wanted in [
            ((10, 0, 5), "none,none,rfft", 1, (10, 0, 3)),
            ((0, 4, 6), "none,dct2,fft", 3, (0, 4, 4)),
            ((4, 0), "fft,none", 2, (3, 0)),
        ]:
            with self.subTest(shape=shape):
                spectrum = self.fft(np.ones(shape), "--kinds", kinds, ranks=ranks)
                self.assertEqual((spectrum.shape, spectrum.dtype), (wanted, np.dtype("c16")))
                words = ["--kinds", kinds, "--backward", "--shape", str(shape)]
                field = self.fft(spectrum, *words, ranks=ranks)
                self.assertEqual((field.shape, field.dtype), (shape, np.dtype("f8")))
        words = ["--kinds", "none,fft", "--shape", "0x8", "--modes", "0x6"]
        self.assertEqual(self.fft(np.ones((0, 5)), *words).shape, (0, 4))
        text = self.succeed("plan", "10x0x5", "--kinds", "none,none,rfft", "--ranks", "4")
        self.assertIn("input 0 B, output 0 B", text)
        self.assertNotIn("nan", text)

    def test_values_at_the_ends_of_the_type(self):
        """The input's own inf and NaN pass, and small values round to zero beside large ones."""
        for values in ([float(np.finfo("f4").max), 1e-300], [1, np.inf], [0, np.nan], [0, 0]):
            with self.subTest(values=values):
                field = np.array(values, "f8")
                found = self.fft(field, "--type", "f32", "--kinds", "none", ranks=2)
                np.testing.assert_array_equal(found, field.astype("f4"))
        field = np.ones((4, 6))
        field[-1, -1] = np.nan
        self.assertTrue(np.isnan(self.fft(field, ranks=2)).all())

    def test_parts_longer_than_one_transfer(self):
        field = np.asfortranarray(random_array((1100, 1000), ">i2"))
        found = self.fft(field, "--type", "c128", "--in-place", ranks=2)
        self.assert_matches(found, np.fft.fftn(field))

    def test_norms_in_both_directions(self):
        field = random_array((4, 6), "c16")
        for norm, forward, backward in [
            ("ortho", "ortho", "ortho"),
            ("forward", "forward", "forward"),
            ("none", "backward", "forward"),
        ]:
            with self.subTest(norm=norm):
                found = self.fft(field, "--norm", norm)
                self.assert_matches(found, np.fft.fftn(field, norm=forward))
                found = self.fft(field, "--norm", norm, "--backward")
                self.assert_matches(found, np.fft.ifftn(field, norm=backward))

    def test_kinds(self):
        field = random_array((6, 5, 4))
        found = self.fft(field, "--kinds", "rfft,none,fft", ranks=2)
        self.assert_matches(found, np.fft.rfftn(field, axes=(2, 0)))
        found = self.fft(np.asfortranarray(field), "--kinds", "none,none,none", ranks=3)
        self.assert_matches(found, field, "f8")

    def test_backward_to_even_and_odd_real_lengths(self):
        for length, spectrum_type, real_type in [(8, "c16", "f8"), (9, "c8", "f4")]:
            with self.subTest(length=length):
                field = random_array((6, 5, length))
                spectrum = np.fft.rfftn(field).astype(spectrum_type)
                found = self.fft(spectrum, "--backward", "--shape", f"6x5x{length}", ranks=3)
                self.assert_matches(found, field, real_type)

    def test_backward_from_a_real_spectrum(self):
        spectrum = random_array((4, 5))
        self.assert_matches(self.fft(spectrum, "--backward"), np.fft.ifftn(spectrum))

    def test_cosine_and_sine_kinds_in_both_directions(self):
        for case, kind in enumerate(WALL_KINDS):
            other = WALL_KINDS[(case + 3) % 8]
            dtype, norm = ("f8", "c16")[case % 2], ("backward", "ortho", "forward")[case % 3]
            field = random_array((7, 3, 10), dtype)
            for flags in ([], ["--backward"]):
                with self.subTest(kind=kind, flags=flags):
                    wanted = wall_transform(field, 0, kind, norm, inverse=bool(flags))
                    wanted = wall_transform(wanted, 2, other, norm, inverse=bool(flags))
                    words = ["--kinds", f"{kind},none,{other}", "--norm", norm, *flags]
                    self.assert_matches(self.fft(field, *words, ranks=2), wanted, dtype)

    def test_padding_and_modes(self):
        field = random_array((5, 6, 7))
        padded = np.pad(field, [(0, 3), (0, 6), (0, 2)])
        whole = np.fft.rfftn(wall_transform(padded, 0, "dct2"), axes=(1, 2))
        words = ["--kinds", "dct2,fft,fft", "--shape", "8x12x9"]
        self.assert_matches(self.fft(field, *words, ranks=3), whole)

        kept = np.ix_(range(6), [0, 1, 2, 3, -4, -3, -2, -1], range(3))
        whole[:, -4] = 0
        words += ["--modes", "6x8x5"]
        self.assert_matches(self.fft(field, *words, ranks=3), whole[kept])

        filtered = np.zeros_like(whole)
        filtered[kept] = whole[kept]
        wanted = np.fft.irfftn(filtered, (12, 9), axes=(1, 2))
        wanted = wall_transform(wanted, 0, "dct2", inverse=True)
        self.assert_matches(self.fft(whole[kept], *words, "--backward", ranks=2), wanted, "f8")
        found = self.fft(whole[kept], *words, "--backward", "--points", "5x6x7", ranks=4)
        self.assert_matches(found, wanted[:5, :6, :7], "f8")

    def test_backward_from_modes_to_a_complex_result(self):
        modes = random_array((5,), "c16")
        found = self.fft(modes, "--backward", "--modes", "5", "--shape", "9", "--type", "c128")
        self.assert_matches(found, np.fft.ifft(np.insert(modes, 3, np.zeros(4))))
