/* Preloaded into the command, this brings about the mishaps that the variable MISHAP names. */
#include <errno.h>
#include <fcntl.h>
#include <mpi.h>
#include <signal.h>
#include <stdbool.h>
#include <stdio.h>
#include <stdlib.h>
#include <string.h>
#include <sys/resource.h>
#include <sys/syscall.h>
#include <unistd.h>

static bool is_wanted(const char *mishap) {
    const char *wanted = getenv("MISHAP");
    return wanted && strstr(wanted, mishap);
}

static void die_if_wanted(const char *mishap) {
    if (!is_wanted(mishap))
        return;
    fprintf(stderr, "%s\n", mishap);
    raise(SIGKILL);
}

static int refuse(int error) {
    errno = error;
    return -1;
}

/* MPI could not start under so low a limit. */
int MPI_Init_thread(int *argc, char ***argv, int required, int *provided) {
    int code = PMPI_Init_thread(argc, argv, required, provided);
    if (is_wanted("size_limit"))
        setrlimit(RLIMIT_FSIZE, &(struct rlimit){20 << 10, 20 << 10});
    return code;
}

/* NOLINTBEGIN(readability-inconsistent-declaration-parameter-name): glibc's names are reserved */

/* A rank dies halfway through the output's values, which are its only write of over 16 KiB. */
ssize_t pwrite(int descriptor, const void *data, size_t bytes, off_t offset) {
    if (bytes > 16 << 10 && is_wanted("kill_in_write")) {
        syscall(SYS_pwrite64, descriptor, data, bytes / 2, offset);
        die_if_wanted("kill_in_write");
    }
    return syscall(SYS_pwrite64, descriptor, data, bytes, offset);
}

int fallocate(int descriptor, int mode, off_t offset, off_t length) {
    return is_wanted("no_reserving")
               ? refuse(EOPNOTSUPP)
               : (int)syscall(SYS_fallocate, descriptor, mode, offset, length);
}

/* A network file system may report a full disk as late as this. */
int fsync(int descriptor) {
    return is_wanted("full_at_sync") ? refuse(ENOSPC) : (int)syscall(SYS_fsync, descriptor);
}

int rename(const char *from, const char *to) {
    bool is_draft = strstr(from, "wefft-unfinished-") != NULL;
    if (is_draft)
        die_if_wanted("kill_before_rename");
    int result = renameat(AT_FDCWD, from, AT_FDCWD, to);
    if (is_draft)
        die_if_wanted("kill_after_rename");
    return result;
}

/* NOLINTEND(readability-inconsistent-declaration-parameter-name) */
