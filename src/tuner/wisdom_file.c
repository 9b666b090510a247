/* Reading a wisdom file, and replacing it whole under a lock. Readers need no lock. */
#include "tuner/wisdom_file.h"

#include "core/error.h"
#include "core/paths.h"
#include "core/text.h"

#include <errno.h>
#include <fcntl.h>
#include <stdlib.h>
#include <string.h>
#include <sys/file.h>
#include <sys/stat.h>
#include <unistd.h>

enum { LARGEST_FILE = 64 << 20 };

typedef struct {
    FILE *stream; /* holds the lock, if there is one */
    struct stat facts;
    char *text;
    size_t size;
} old_file;

static wefft_status system_failure(const char *action) {
    bool is_users = errno == ENOENT || errno == EACCES || errno == EPERM || errno == EROFS ||
                    errno == EISDIR || errno == ENOTDIR || errno == ENAMETOOLONG || errno == ELOOP;
    return wf_fail(is_users ? WEFFT_INVALID : WEFFT_FAILED, "cannot %s: %s", action,
                   strerror(errno));
}

static wefft_status name_file(wefft_status status, const char *path) {
    if (status == WEFFT_OK)
        return status;
    return wf_fail(status, "the wisdom file \"%s\": %s", wf_format_path(path).text,
                   wefft_error_message());
}

/* Closing alone would leave the lock with any child that was forked meanwhile. */
static void close_old(old_file *old) {
    if (old->stream) {
        flock(fileno(old->stream), LOCK_UN);
        (void)fclose(old->stream);
    }
    free(old->text);
    *old = (old_file){0};
}

/* Leaves the stream NULL if there is no file to read. O_NONBLOCK keeps a pipe from hanging it. */
static wefft_status open_old(const char *path, int flags, old_file *old) {
    int descriptor = open(path, flags | O_CLOEXEC | O_NONBLOCK, 0666);
    if (descriptor < 0 && errno == ENOENT && flags == O_RDONLY)
        return WEFFT_OK;
    if (descriptor < 0)
        return system_failure(flags == O_RDONLY ? "read it" : "write it");
    old->stream = fdopen(descriptor, "r");
    if (!old->stream) {
        close(descriptor);
        return wf_out_of_memory("wisdom");
    }
    if (fstat(descriptor, &old->facts) != 0)
        return system_failure("read it");
    if (!S_ISREG(old->facts.st_mode))
        return wf_fail(WEFFT_INVALID, "it is %s",
                       S_ISDIR(old->facts.st_mode) ? "a folder" : "not a regular file");
    return WEFFT_OK;
}

static wefft_status read_old(old_file *old) {
    if (old->facts.st_size > LARGEST_FILE)
        return wf_fail(WEFFT_INVALID, "it is larger than %d MiB", LARGEST_FILE >> 20);
    old->text = calloc((size_t)old->facts.st_size + 1, 1);
    if (!old->text)
        return wf_out_of_memory("wisdom");
    old->size = fread(old->text, 1, (size_t)old->facts.st_size, old->stream);
    return ferror(old->stream) ? system_failure("read it") : WEFFT_OK;
}

static wefft_status find_in(const old_file *old, const wf_wisdom_key *key, const wf_depth *depth,
                            wf_standing ceiling, wf_wisdom_entry *best, wf_standing *highest) {
    wf_wisdom_reader reader = {.text = old->text, .size = old->size};
    for (;;) {
        wf_wisdom_entry entry;
        bool has_next = false;
        WF_TRY(wf_wisdom_next(&reader, &entry, &has_next));
        if (!has_next)
            return WEFFT_OK;
        wf_standing standing = (int64_t)entry.depth.effort * LARGEST_FILE + reader.line;
        if (wf_wisdom_answers(&entry, key, depth) && standing > *highest && standing < ceiling) {
            *best = entry;
            *highest = standing;
        }
    }
}

wefft_status wf_wisdom_find(const char *path, const wf_wisdom_key *key, const wf_depth *depth,
                            wf_wisdom_entry *entry, wf_standing *standing) {
    wf_standing ceiling = *standing;
    *standing = 0;
    old_file old = {0};
    wefft_status status = open_old(path, O_RDONLY, &old);
    if (status == WEFFT_OK && old.stream)
        status = read_old(&old);
    if (status == WEFFT_OK && old.stream)
        status = find_in(&old, key, depth, ceiling, entry, standing);
    close_old(&old);
    return name_file(status, path);
}

/* In a sticky folder, such as /tmp, only its owner or the file's may replace a file. */
static bool is_kept_by_sticky_folder(const char *path, const char *folder) {
    struct stat file;
    struct stat home;
    uid_t user = geteuid();
    return user != 0 && stat(path, &file) == 0 && stat(folder, &home) == 0 &&
           home.st_mode & S_ISVTX && file.st_uid != user && home.st_uid != user;
}

wefft_status wf_wisdom_check_writable(const char *path) {
    char target[PATH_MAX], folder[PATH_MAX];
    if (!wf_follow_links(path, target, folder))
        return name_file(wf_fail(WEFFT_INVALID, "cannot replace it: it stands for an open file"),
                         path);
    if (access(path, W_OK) != 0 && errno != ENOENT)
        return name_file(system_failure("write it"), path);
    if (access(folder, W_OK | X_OK) != 0)
        return name_file(system_failure("write in its folder"), path);
    if (is_kept_by_sticky_folder(path, folder))
        return name_file(
            wf_fail(WEFFT_INVALID, "cannot replace it: it is another user's, in a sticky folder"),
            path);
    return WEFFT_OK;
}

/* Whoever held the lock before may have put another file in this one's place. */
static wefft_status lock_old(const char *path, old_file *old) {
    for (;; close_old(old)) {
        WF_TRY(open_old(path, O_RDWR | O_CREAT, old));
        if (flock(fileno(old->stream), LOCK_EX) != 0) {
            if (errno == EINTR)
                continue;
            return system_failure("lock it");
        }
        struct stat named;
        if (stat(path, &named) == 0 && named.st_ino == old->facts.st_ino &&
            named.st_dev == old->facts.st_dev)
            return WEFFT_OK;
    }
}

static bool is_replaced(const wf_wisdom_entry *old, const wf_wisdom_entry *entries, int count) {
    for (int i = 0; i < count; i++)
        if (wf_wisdom_answers(&entries[i], &old->key, &old->depth))
            return true;
    return false;
}

/* Copies text, less the line ends at its end, and ends its last line. */
static void copy_lines(const char *text, size_t size, FILE *file) {
    while (size > 0 && (text[size - 1] == '\n' || text[size - 1] == '\r'))
        size--;
    if (size > 0)
        (void)fprintf(file, "%.*s\n", (int)size, text);
}

static wefft_status merge(const old_file *old, const wf_wisdom_entry *entries, int count,
                          FILE *file) {
    wf_wisdom_reader reader = {.text = old->text, .size = old->size};
    size_t copied = 0;
    for (bool has_next = true; has_next;) {
        wf_wisdom_entry entry;
        WF_TRY(wf_wisdom_next(&reader, &entry, &has_next));
        if (has_next && is_replaced(&entry, entries, count)) {
            copy_lines(old->text + copied, reader.entry_offset - copied, file);
            copied = reader.offset;
        }
    }
    copy_lines(old->text + copied, old->size - copied, file);
    if (!reader.has_heading)
        wf_wisdom_print_heading(file);
    for (int i = 0; i < count; i++) {
        (void)fputc('\n', file);
        wf_wisdom_print(&entries[i], file);
    }
    return WEFFT_OK;
}

/* Takes over the descriptor. */
static wefft_status fill_draft(int descriptor, const old_file *old, const wf_wisdom_entry *entries,
                               int count) {
    FILE *file = fdopen(descriptor, "w");
    if (!file) {
        close(descriptor);
        return wf_out_of_memory("wisdom");
    }
    /* Those who shared the old file share the new, where the file system allows that. */
    (void)!fchown(descriptor, (uid_t)-1, old->facts.st_gid);
    (void)fchmod(descriptor, old->facts.st_mode & ACCESSPERMS);
    (void)!fchown(descriptor, old->facts.st_uid, (gid_t)-1);
    wefft_status status = merge(old, entries, count, file);
    if (status == WEFFT_OK && ftell(file) > LARGEST_FILE)
        status = wf_fail(WEFFT_INVALID, "it would grow larger than %d MiB", LARGEST_FILE >> 20);
    if (status == WEFFT_OK && (fflush(file) != 0 || ferror(file) || fsync(descriptor) != 0))
        status = system_failure("write it");
    if (fclose(file) != 0 && status == WEFFT_OK)
        status = system_failure("write it");
    return status;
}

static wefft_status replace(const char *path, const old_file *old, const wf_wisdom_entry *entries,
                            int count) {
    char real[PATH_MAX], target[PATH_MAX];
    char draft[PATH_MAX + 32];
    if (!realpath(path, real))
        return system_failure("write it");
    wf_follow_links(real, target, draft);
    wf_append(draft, sizeof draft, "/wefft-unfinished-XXXXXX");
    int descriptor = mkostemp(draft, O_CLOEXEC);
    if (descriptor < 0)
        return system_failure("write in its folder");
    wefft_status status = fill_draft(descriptor, old, entries, count);
    if (status == WEFFT_OK && rename(draft, real) != 0)
        status = system_failure("replace it");
    if (status != WEFFT_OK)
        unlink(draft);
    return status;
}

wefft_status wf_wisdom_add(const char *path, const wf_wisdom_entry *entries, int count) {
    old_file old = {0};
    wefft_status status = lock_old(path, &old);
    if (status == WEFFT_OK)
        status = read_old(&old);
    if (status == WEFFT_OK)
        status = replace(path, &old, entries, count);
    close_old(&old);
    return name_file(status, path);
}
