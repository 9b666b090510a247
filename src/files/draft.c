/* Replaces a file all at once, or not at all. */
#include "files/draft.h"

#include "core/error.h"

#include <errno.h>
#include <fcntl.h>
#include <stdatomic.h>
#include <string.h>
#include <sys/random.h>
#include <unistd.h>

/* The draft that a signal handler may remove. Once a handler has taken the path, it never changes.
 */
typedef enum { FREE, FILLING, READY, TAKEN } listing;
static _Atomic listing listed_state;
static char listed_path[PATH_MAX];

static bool change_listing(listing from, listing to) {
    return atomic_compare_exchange_strong(&listed_state, &from, to);
}

void wefft_abandon_save(void) {
    int error = errno;
    if (change_listing(READY, TAKEN))
        unlink(listed_path);
    errno = error;
}

static void list(wf_draft *draft) {
    draft->is_listed = change_listing(FREE, FILLING);
    if (draft->is_listed) {
        memcpy(listed_path, draft->path, sizeof listed_path);
        listed_state = READY;
    }
}

static void forget(wf_draft *draft) {
    if (draft->is_listed)
        change_listing(READY, FREE);
    draft->is_listed = false;
    draft->path[0] = '\0';
}

/* A link to a file that is replaced stays a link. */
static wefft_status find_target(wf_draft *draft, const wf_file *file) {
    draft->has_old_file = stat(file->name, &draft->old_file) == 0;
    const char *slash = strrchr(file->name, '/'), *last_part = slash ? slash + 1 : file->name;
    if (!draft->has_old_file && (errno != ENOENT || !last_part[0]))
        return wf_file_fail(file, WEFFT_INVALID, strerror(errno));
    if (draft->has_old_file && !S_ISREG(draft->old_file.st_mode))
        return wf_file_fail(file, WEFFT_INVALID, "it is not a regular file");
    if (!wf_follow_links(file->name, draft->target, draft->folder))
        return wf_file_fail(file, WEFFT_INVALID,
                            "it stands for an open file, which the output would replace; give the "
                            "output a name of its own");
    if (strlen(draft->target) == PATH_MAX - 1)
        return wf_file_fail(file, WEFFT_INVALID, strerror(ENAMETOOLONG));
    if (draft->has_old_file && access(draft->target, W_OK) != 0)
        return wf_file_fail(file, WEFFT_INVALID, strerror(errno));
    return WEFFT_OK;
}

/* Unlike mkstemp's, a new file gets the permissions that the umask leaves. One that replaces
 * another is private until it takes that one's. */
static int open_new_name(const wf_draft *draft, char path[PATH_MAX]) {
    unsigned number = 0;
    (void)!getrandom(&number, sizeof number, GRND_NONBLOCK);
    for (;; number++) {
        errno = ENAMETOOLONG;
        if (snprintf(path, PATH_MAX, "%s/wefft-unfinished-%06x", draft->folder,
                     number & 0xffffff) >= PATH_MAX)
            return -1;
        int descriptor =
            open(path, O_WRONLY | O_CREAT | O_EXCL | O_CLOEXEC, draft->has_old_file ? 0600 : 0666);
        if (descriptor >= 0 || errno != EEXIST)
            return descriptor;
    }
}

wefft_status wf_draft_create(wf_draft *draft, wf_file *file, int64_t bytes) {
    WF_TRY(find_target(draft, file));
    WF_TRY(wf_file_check_limit(file, bytes));
    char path[PATH_MAX];
    file->descriptor = open_new_name(draft, path);
    file->is_open = file->descriptor >= 0;
    if (!file->is_open)
        return wf_file_fail(file, WEFFT_INVALID, strerror(errno));
    memcpy(draft->path, path, sizeof path);
    list(draft);
    /* Where space can be reserved, a full disk shows at once. Elsewhere the file still gets its
     * size, so that no client of a network file system pads its part with zeros. */
    if (fallocate(file->descriptor, 0, 0, bytes) != 0 &&
        ((errno != EOPNOTSUPP && errno != EINTR) || ftruncate(file->descriptor, bytes) != 0))
        return wf_file_fail(file, WEFFT_FAILED, strerror(errno));
    return WEFFT_OK;
}

wefft_status wf_draft_publish(wf_draft *draft, const wf_file *file) {
    if (draft->has_old_file) { /* where the file system allows it */
        (void)!chown(draft->path, (uid_t)-1, draft->old_file.st_gid);
        (void)chmod(draft->path, draft->old_file.st_mode & ACCESSPERMS);
    }
    if (rename(draft->path, draft->target) != 0)
        return wf_file_fail(file, WEFFT_FAILED, strerror(errno));
    forget(draft);

    /* The name holds a whole file either way; this makes it the new one after a power cut. */
    int descriptor = open(draft->folder, O_RDONLY | O_CLOEXEC);
    if (descriptor >= 0) {
        (void)fsync(descriptor);
        close(descriptor);
    }
    return WEFFT_OK;
}

void wf_draft_discard(wf_draft *draft) {
    if (draft->path[0])
        unlink(draft->path);
    forget(draft);
}
