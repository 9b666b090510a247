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
            ("axis 1 has length 0", np.ones((3, 0))),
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
            ("axis 0 is not transformed", "--shape 5x6 --kinds none,fft"),
            ("of 6x9 has 6x9; see --modes", "--backward --shape 6x9 --type c128"),
            ("fft has no flag --batch", "--batch 4"),
            ("a real result needs --shape", "--backward --kinds fft,rfft"),
            ("the spectrum of a real array of 4x6 has 4x4", "--backward --shape 4x6"),
            ("nonsense", "-o nonsense=1"),
        ]:
            with self.subTest(cause=cause):
                self.refuse(cause, "fft", "in.npy", "out.npy", *flags.split(), ranks=3)
