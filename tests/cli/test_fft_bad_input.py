"""wefft fft refuses what it cannot transform, alike on all ranks, and names the cause."""

import io

import numpy as np
from harness import CommandTest, random_array, saved, with_header

GOOD = saved(random_array((4, 6)))


def archive():
    file = io.BytesIO()
    np.savez(file, field=np.ones(4))
    return file.getvalue()


def with_shape(shape):
    return with_header(f"{{'descr': '<f8', 'fortran_order': False, 'shape': {shape}}}")


class BadInput(CommandTest):
    def setUp(self):
        super().setUp()
        self.write(b"precious", "out.npy")

    def test_files(self):
        for cause, content in [
            ("is an empty file", b""),
            ("is not a .npy file", b"1.0,2.0\n3.0,4.0\n"),
            ("is a .npz", archive()),
            ("cut off inside its header", GOOD[:40]),
            ("is cut off: it has 319 bytes, and its header calls for 320", GOOD[:-1]),
            ("more than one array", GOOD + GOOD),
            ("version 4.0", GOOD[:6] + b"\4" + GOOD[7:]),
            ("the limit is 65535", b"\x93NUMPY\2\0\xff\xff\xff\xff{"),
            ("0-d array", np.array(1.0)),
            ("axis 1 needs a length of 1 or more, since it is transformed", np.ones((3, 0))),
            ("size that does not fit", with_shape((0, 1 << 62))),
            ("unknown type ('<d8')", with_header("{'descr': '<d8'}")),
            ("an array in each element", with_header("{'descr': ('<f8', (2,))}")),
            ("more than 8 axes", np.ones((1,) * 9)),
            ("structured array", np.zeros(3, [("a", "f8"), ("b", "i4")])),
            ("Python objects", np.array([None, 1])),
            ("strings", np.array(["a", "b"])),
            ("expected a length at byte 61", with_shape((-4, 6))),
            ("length that does not fit", with_shape((1 << 63,))),
            ("size that does not fit", with_shape((1 << 31, 1 << 31))),
            ("key 'shape' is missing", with_header("{'descr': '<f8', 'fortran_order': False}")),
            ("key '?[2J' is unknown", with_header("{'\x1b[2J': 1}")),
        ]:
            with self.subTest(cause=cause):
                self.write(content)
                self.refuse(cause, "fft", "in.npy", "out.npy", ranks=2)

    def test_flags_that_do_not_suit_the_file(self):
        self.write(random_array((4, 6), "c16"))
        for cause, flags in [
            ("one kind per axis: 2 for shape 4x6, not 3", "--kinds fft,fft,fft"),
            ("would drop its imaginary parts", "--type f64"),
            ("4x6, which cannot be padded to --shape 4x5", "--shape 4x5"),
            ("4x6, which cannot be padded to --shape 4x6x2", "--shape 4x6x2"),
            ("--points goes with --backward", "--points 4x6"),
            ("--modes needs --shape", "--backward --modes 4x6"),
            ("axis 1 has length 6", "--modes 4x7"),
            ("--modes needs one length of 1 or more for axis 0", "--modes 0x6"),
            ("axis 0 is not transformed", "--shape 5x6 --kinds none,fft"),
            ("of 6x9 has 6x9; see --modes", "--backward --shape 6x9 --type c128"),
            ("fft has no flag --batch", "--batch 4"),
            ("a real result needs --shape", "--backward --kinds fft,rfft"),
            ("the spectrum of a real array of 4x6 has 4x4", "--backward --shape 4x6"),
            ("nonsense", "-o nonsense=1"),
        ]:
            with self.subTest(cause=cause):
                self.refuse(cause, "fft", "in.npy", "out.npy", *flags.split(), ranks=3)

    def test_an_empty_axis_is_not_padded(self):
        self.write(np.ones((3, 0)))
        self.refuse("3x0, which cannot be padded", "fft", "in.npy", "out.npy", "--shape", "3x4")

    def test_values_beyond_the_type(self):
        ones, lone = np.ones((4, 6)), np.zeros((4, 6))
        lone[-1, -1] = -1
        cases = [
            ("overflows f32: its largest magnitude is 1e+300", 1e300 * ones, "--type f32"),
            ("in.npy overflows c64", (4e38j * lone).astype(">c16"), "--type c64"),
            ("in.npy overflows f32", np.array([np.nan, 1e300]), "--type f32"),
            ("underflows f32: its largest magnitude is 1e-300", 1e-300 * lone, "--type f32"),
            ("the result overflows c64", (1e38 * ones).astype("f4"), ""),
            ("the result overflows c128", 1e308 * ones, ""),
            ("the result overflows f64", 1e308 * ones, "--backward --shape 4x10 --norm none"),
            ("the result overflows under wire=f32", 1e300 * ones, "-o wire=f32"),
        ]
        if np.finfo(np.longdouble).maxexp > 1024:
            cases.append(("overflows f64: its largest", np.longdouble("1e400") * lone, ""))
        for cause, content, flags in cases:
            with self.subTest(cause=cause):
                self.write(content)
                self.refuse(cause, "fft", "in.npy", "out.npy", *flags.split(), ranks=2)
