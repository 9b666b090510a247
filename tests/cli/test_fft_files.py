"""wefft fft reads files however they were saved or named, and loses none."""

import os
import signal
import string
import subprocess
import time
import warnings

import numpy as np
from harness import FAILED, WEFFT, CommandTest, random_array, saved, with_header

FIELD = random_array((4, 6))
SPECTRUM = np.fft.rfftn(FIELD)


def numpys_reading(descr):
    """In the words of read_types.c; None where NumPy itself refuses the type."""
    try:
        with warnings.catch_warnings():
            warnings.simplefilter("ignore")
            dtype = np.lib.format.descr_to_dtype(descr)
    except (TypeError, ValueError, SyntaxError):
        return None
    return dtype.str[1:] + "s" * (not dtype.isnative) if dtype.kind in "biufc" else "refused"


class Files(CommandTest):
    def test_every_spelling_of_a_type(self):
        sizes = ["", "1", "2", "3", "4", "8", "16", "32", "08", "+8", " 8"]
        types = [letter + size for letter in string.ascii_letters + "?" for size in sizes]
        types += [name for name in np.sctypeDict if isinstance(name, str)]
        marks = ["", "<", ">", "=", "|", "()", ">()", "()>"]
        spellings = [mark + name for mark in marks for name in types] + [(">d", ())]
        wanted = {repr(each): read for each in spellings if (read := numpys_reading(each))}
        self.assertGreater(len(wanted), 400)
        found = subprocess.check_output([os.environ["READ_TYPES"], *wanted], text=True).split()
        wrong = [pair for pair in zip(wanted, found, strict=True) if wanted[pair[0]] != pair[1]]
        self.assertEqual(wrong, [])

    def test_types_by_letter_and_by_name(self):
        for descr in ["<d", ">f", "float64", "?"]:
            with self.subTest(descr=descr):
                field = random_array((4, 6), descr)
                text = f"{{'descr': {descr!r}, 'fortran_order': False, 'shape': (4, 6)}}"
                found = self.fft(with_header(text, field.tobytes()), "--type", "f64")
                self.assert_matches(found, np.fft.rfftn(field.astype("f8")))

    def test_header_versions_and_spellings(self):
        data = FIELD.astype("<f8").tobytes()
        clean = "{'descr': '<f8', 'fortran_order': False, 'shape': (4, 6), }"
        for content in [
            saved(FIELD, (2, 0)),
            saved(FIELD, (3, 0)),
            with_header('{"shape":(4,6,),"fortran_order":False,"descr":"<f8"}', data),
            with_header("{u'descr': u'<f8', 'fortran_order': False, 'shape': (4L, 6L)}\r\n", data),
            with_header(clean.ljust(65535), data),
        ]:
            with self.subTest(start=content[:60]):
                self.assert_matches(self.fft(content), SPECTRUM)

    def test_a_log_behind_a_descriptor_keeps_its_lines(self):
        self.write(FIELD)
        self.write(b"the first line\n", "log.txt")
        (self.folder / "link.npy").symlink_to("/dev/stdout")
        (self.folder / "descriptors").symlink_to("/dev/fd")
        to_log = ["sh", "-c", 'exec "$@" >>log.txt 9>>log.txt', "sh"]
        for name in ["/dev/stdout", "/dev/fd/9", "/proc/self/fd/1", "link.npy", "descriptors/9"]:
            with self.subTest(name=name):
                self.refuse("stands for an open file", "fft", "in.npy", name, wrapper=to_log)
        for log, cause in [(b"the first line\n", "line 1"), (b"", "stands for an open file")]:
            self.write(log, "log.txt")
            self.refuse(cause, "tune", "8x8", "--wisdom", "/dev/stdout", wrapper=to_log)

    def test_odd_names(self):
        deep = "d" * 200
        (self.folder / deep).mkdir()
        for name in ["ufs:12:30 %s 'é'\n.npy", "-x.npy", f"{deep}/{'n' * 251}.npy"]:
            with self.subTest(name=name):
                self.write(FIELD, name)
                self.succeed("fft", "--", name, name, ranks=2)
                self.assert_matches(np.load(self.folder / name), SPECTRUM)

    def test_replaced_file_keeps_its_link_and_permissions(self):
        self.write(FIELD)
        self.write(bytes(10000), "old.npy")
        (self.folder / "old.npy").chmod(0o640)
        (self.folder / "links").mkdir()
        (self.folder / "links/near").symlink_to("../old.npy")
        (self.folder / "link.npy").symlink_to(self.folder / "links/near")
        self.succeed("fft", "in.npy", "link.npy")
        self.assertTrue((self.folder / "link.npy").is_symlink())
        self.assertEqual((self.folder / "old.npy").stat().st_mode & 0o777, 0o640)
        found = np.load(self.folder / "old.npy")
        self.assert_matches(found, SPECTRUM)
        self.assertEqual((self.folder / "old.npy").stat().st_size, len(saved(found)))

    def test_new_file_has_the_usual_permissions(self):
        self.fft(FIELD)
        modes = {path.stat().st_mode for path in self.folder.iterdir()}
        self.assertEqual(len(modes), 1)

    def test_no_room_for_the_output(self):
        self.write(np.zeros((2048, 4096), "u1"))
        self.write(b"precious", "out.npy")
        limit = ["sh", "-c", 'ulimit -f 32768; exec "$@"', "sh"]  # 16 or 32 MiB, of 64 needed
        self.refuse(
            "cannot write out.npy", "fft", "in.npy", "out.npy", code=FAILED, ranks=2, wrapper=limit
        )

    def test_termination_loses_nothing(self):
        self.write(np.zeros((4099, 4099), "u1"))
        self.write(b"precious", "out.npy")
        before = self.contents()
        with subprocess.Popen([WEFFT, "fft", "in.npy", "out.npy"], cwd=self.folder) as job:
            while job.poll() is None and not self.unfinished_file_has_room():
                time.sleep(0.001)
            job.terminate()
        if job.returncode == 0:
            self.skipTest("the command ended before the signal came")
        self.assertEqual(job.returncode, -signal.SIGTERM)
        after = self.contents()
        self.assertEqual(after.keys(), before.keys())
        if after != before:  # the signal came after the save
            self.assertEqual(np.load(self.folder / "out.npy").shape, (4099, 2050))

    def unfinished_file_has_room(self):
        return any(path.stat().st_size for path in self.folder.glob("wefft-unfinished-*"))

    def test_paths_that_are_no_files(self):
        self.write(FIELD)
        (self.folder / "folder").mkdir()
        os.mkfifo(self.folder / "pipe")
        (self.folder / "loop").symlink_to("loop")
        for cause, source, result in [
            ("cannot read gone.npy: No such file", "gone.npy", "out.npy"),
            ("cannot read folder: it is not a regular file", "folder", "out.npy"),
            ("cannot read pipe: it is not a regular file", "pipe", "out.npy"),
            ("cannot write gone/out.npy: No such file", "in.npy", "gone/out.npy"),
            ("cannot write pipe: it is not a regular file", "in.npy", "pipe"),
            ("cannot write loop: Too many levels", "in.npy", "loop"),
        ]:
            with self.subTest(cause=cause):
                self.refuse(cause, "fft", source, result, ranks=2)
