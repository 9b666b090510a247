/* Replaces a file all at once, or not at all. */
#include "draft.h"

#include "failure.h"

#include <errno.h>
#include <fcntl.h>
#include <linux/magic.h>
#include <signal.h>
#include <stdlib.h>
#include <string.h>
#include <sys/stat.h>
#include <sys/vfs.h>
#include <unistd.h>

enum { MOST_LINKS = 40 }; /* as many as Linux follows */

static const char *_Atomic unfinished; /* the path that a signal removes */

static void remove_and_end(int signal_number) {
    const char *path = unfinished;
    if (path)
        unlink(path);
    raise(signal_number);
}

static void guard_against_signals(const char *path) {
    static const int endings[] = {SIGHUP, SIGINT, SIGTERM};
    unfinished = path;
    for (size_t i = 0; i < sizeof endings / sizeof *endings; i++) {
        struct sigaction action;
        if (sigaction(endings[i], NULL, &action) != 0 || action.sa_handler == SIG_IGN)
            continue; /* nohup's choice stands */
        action = (struct sigaction){.sa_handler = remove_and_end, .sa_flags = (int)SA_RESETHAND};
        sigaction(endings[i], &action, NULL);
    }
}

static wefft_status cannot_write(const draft *file, wefft_status status, int error) {
    return FAIL(status, "cannot write %s: %s", file->name, strerror(error));
}

/* Writes the path of `entry` in the target's folder. Returns false if that is too long. */
static bool beside_target(const draft *file, const char *entry, char path[PATH_MAX]) {
    const char *slash = strrchr(file->target, '/');
    int folder_length = slash && entry[0] != '/' ? (int)(slash + 1 - file->target) : 0;
    return snprintf(path, PATH_MAX, "%.*s%s", folder_length, file->target, entry) < PATH_MAX;
}

static bool target_is_in_proc(const draft *file) {
    char folder[PATH_MAX];
    struct statfs facts;
    return beside_target(file, ".", folder) && statfs(folder, &facts) == 0 &&
           facts.f_type == PROC_SUPER_MAGIC;
}

/* A link in /proc, where /dev/stdout and /dev/fd/N lead, stands for a file that some process has
 * open. To replace that would lose what the process has written to it, and all that it yet will. */
static wefft_status follow_links(draft *file) {
    for (int links = 0; links <= MOST_LINKS; links++) {
        char link[PATH_MAX] = "", next[PATH_MAX];
        if (readlink(file->target, link, sizeof link - 1) < 0)
            return errno == EINVAL ? WEFFT_OK : cannot_write(file, WEFFT_INVALID, errno);
        if (target_is_in_proc(file))
            return FAIL(WEFFT_INVALID,
                        "cannot write %s: it stands for an open file, which the output would "
                        "replace; give the output a name of its own",
                        file->name);
        if (!beside_target(file, link, next))
            return cannot_write(file, WEFFT_INVALID, ENAMETOOLONG);
        memcpy(file->target, next, sizeof next);
    }
    return cannot_write(file, WEFFT_INVALID, ELOOP);
}

/* A file that is replaced keeps its permissions, and a link to it stays a link. */
static wefft_status find_target(draft *file) {
    struct stat facts;
    snprintf(file->target, sizeof file->target, "%s", file->name);
    if (lstat(file->name, &facts) != 0) {
        if (errno != ENOENT || !file->name[0])
            return cannot_write(file, WEFFT_INVALID, errno);
        mode_t mask = umask(0);
        umask(mask);
        file->mode = 0666 & ~mask;
        return WEFFT_OK;
    }
    if (stat(file->name, &facts) != 0)
        return cannot_write(file, WEFFT_INVALID, errno);
    if (!S_ISREG(facts.st_mode))
        return FAIL(WEFFT_INVALID, "cannot write %s: it is not a regular file", file->name);
    file->mode = facts.st_mode & 0777;
    wefft_status status = follow_links(file);
    if (!status && access(file->target, W_OK) != 0)
        status = cannot_write(file, WEFFT_INVALID, errno);
    return status;
}

wefft_status draft_create(const char *name, int64_t bytes, draft *file) {
    *file = (draft){.name = name};
    wefft_status status = find_target(file);
    if (status)
        return status;
    errno = ENAMETOOLONG;
    int descriptor =
        beside_target(file, "wefft-unfinished-XXXXXX", file->path) ? mkstemp(file->path) : -1;
    if (descriptor < 0) {
        file->path[0] = 0;
        return cannot_write(file, WEFFT_INVALID, errno);
    }
    guard_against_signals(file->path);
    /* Where space can be reserved, a full disk shows before the work and not after it. */
    if (fallocate(descriptor, 0, 0, bytes) != 0 && errno != EOPNOTSUPP)
        status = cannot_write(file, WEFFT_FAILED, errno);
    close(descriptor);
    return status;
}

wefft_status draft_publish(draft *file) {
    chmod(file->path, file->mode); /* fails only where files have no permissions */
    if (rename(file->path, file->target) != 0)
        return cannot_write(file, WEFFT_FAILED, errno);
    unfinished = NULL;
    file->path[0] = 0;

    /* The name holds a whole file either way; this makes it the new one after a power cut. */
    char folder[PATH_MAX];
    int descriptor = beside_target(file, ".", folder) ? open(folder, O_RDONLY | O_CLOEXEC) : -1;
    if (descriptor >= 0) {
        (void)fsync(descriptor);
        close(descriptor);
    }
    return WEFFT_OK;
}

void draft_discard(draft *file) {
    if (file->path[0])
        unlink(file->path);
    unfinished = NULL;
}
