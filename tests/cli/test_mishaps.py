"""A full disk or a kill loses no file: not the output, not the input, and not wisdom."""

import itertools
import os
import subprocess
import sys

import numpy as np
from harness import FAILED, LAUNCHER, WEFFT, CommandTest, random_array

# The tests start again in a mount namespace of their own, where the system allows one.
PRIVATE = ["unshare", "-rm", "env", "MAY_MOUNT=1"]
MOUNT = ["mount", "-t", "tmpfs", "-o", "size=1m", "none"]
MAY_MOUNT = "MAY_MOUNT" in os.environ
if not MAY_MOUNT and not subprocess.run([*PRIVATE, *MOUNT, "/dev/shm"], check=False).returncode:
    os.execvp(PRIVATE[0], [*PRIVATE, sys.executable, "-B", *sys.argv])

ROOM = 20 << 10  # as under mishap.c's size_limit; each new file needs over 32 KiB
FIELD = random_array((64, 64))
WISDOM = b"wefft wisdom 1\n" + b"# precious\n" * 3000
WRITERS = {
    "out.npy": ["fft", "in.npy", "out.npy"],
    "in.npy": ["fft", "in.npy", "in.npy"],
    "wefft.wisdom": ["tune", "8x6", "-o", "effort=measure warmup=0 repeats=1"],
}


def suffering(mishaps):
    """A wrapper for each rank. AddressSanitizer would object to a library before its own."""
    return [
        "env",
        f"MISHAP={mishaps}",
        f"LD_PRELOAD={os.environ['MISHAP_LIBRARY']}",
        f"ASAN_OPTIONS={os.environ.get('ASAN_OPTIONS', '')}:verify_asan_link_order=0",
    ]


class Mishaps(CommandTest):
    def write_old_files(self):
        self.write(FIELD)
        self.write(b"precious", "out.npy")
        self.write(WISDOM, "wefft.wisdom")

    def refuse_each(self, targets, mishaps, cause, rank_counts=(1, 2)):
        for target, ranks in itertools.product(targets, rank_counts):
            with self.subTest(target=target, ranks=ranks, mishaps=mishaps):
                how = {"code": FAILED, "ranks": ranks, "wrapper": suffering(mishaps)}
                self.assertIn(target, self.refuse(cause, *WRITERS[target], **how))

    def test_full_disk(self):
        if not MAY_MOUNT:
            self.skipTest("it needs a mount namespace, which unshare -rm did not give")
        subprocess.run([*MOUNT, self.folder], check=True)
        self.addCleanup(subprocess.run, ["umount", self.folder], check=True)
        self.write_old_files()
        disk = os.statvfs(self.folder)
        self.write(bytes(disk.f_bavail * disk.f_frsize - ROOM), "filler")
        self.refuse_each(WRITERS, "", "No space left")
        self.refuse_each(["out.npy", "in.npy"], "no_reserving", "cannot write")

    def test_limit_on_file_sizes(self):
        self.write_old_files()
        self.refuse_each(WRITERS, "size_limit", "File too large")

    def test_full_disk_that_shows_late(self):
        self.write_old_files()
        self.refuse_each(WRITERS, "full_at_sync", "cannot write", [2])

    def kill(self, target, ranks, point):
        """Returns the files that changed, apart from the one draft that may be left."""
        self.write_old_files()
        before = self.contents()
        result = subprocess.run(
            [*LAUNCHER, str(ranks), *suffering(point), WEFFT, *WRITERS[target]],
            cwd=self.folder,
            stdin=subprocess.DEVNULL,
            capture_output=True,
            timeout=120,
            check=False,
        )
        self.assertIn(point.encode(), result.stderr)
        self.assertNotEqual(result.returncode, 0)
        after = self.contents()
        left = [path.name[:-6] for path in after.keys() - before.keys()]
        self.assertIn(left, [[], ["wefft-unfinished-"]])
        return {path.name: after[path] for path in before if after[path] != before[path]}

    def test_kills_leave_the_old_file(self):
        """Each job runs among the drafts that the earlier ones left."""
        cases = [(target, "kill_before_rename") for target in WRITERS]
        cases += [("out.npy", "kill_in_write"), ("in.npy", "kill_in_write")]
        for (target, point), ranks in itertools.product(cases, (1, 2)):
            with self.subTest(target=target, ranks=ranks, point=point):
                self.assertEqual(self.kill(target, ranks, point), {})

    def test_later_kills_leave_the_whole_new_file(self):
        self.assertEqual(list(self.kill("in.npy", 2, "kill_after_rename")), ["in.npy"])
        self.assert_matches(np.load(self.folder / "in.npy"), np.fft.rfftn(FIELD))
        changed = self.kill("wefft.wisdom", 1, "kill_after_rename")
        self.assertEqual(list(changed), ["wefft.wisdom"])
        self.assertTrue(changed["wefft.wisdom"].startswith(WISDOM))
        self.assertRegex(changed["wefft.wisdom"], rb"\nsearch .* release=[\d.]+\n\Z")
