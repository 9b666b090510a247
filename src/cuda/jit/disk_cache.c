/* An entry is one file, named by its key's hash: a checksum, the key, and the binary. It appears by
 * a rename, so reading needs no lock. */
#include "cuda/jit/disk_cache.h"

#include <errno.h>
#include <fcntl.h>
#include <inttypes.h>
#include <limits.h>
#include <stdlib.h>
#include <string.h>
#include <strings.h>
#include <sys/resource.h>
#include <sys/stat.h>
#include <time.h>
#include <unistd.h>

enum {
    LARGEST_ENTRY_BYTES = 64 << 20,
    NAME_SIZE = 32,
    /* A process that has been stopped while compiling holds the others up for no longer. */
    LONGEST_WAIT_MILLISECONDS = 20000,
    LONGEST_POLL_MILLISECONDS = 50
};

typedef struct {
    char folder[PATH_MAX];
    const char *key;
    size_t key_size;
    uint64_t hash;
} entry;

typedef struct {
    char text[PATH_MAX + NAME_SIZE];
} path;

/* FNV-1a. */
static uint64_t hash_of(const char *bytes, size_t size) {
    uint64_t hash = 0xcbf29ce484222325;
    for (size_t i = 0; i < size; i++)
        hash = (hash ^ (unsigned char)bytes[i]) * 0x100000001b3;
    return hash;
}

/* NULL if there is none. A home that is missing is not ours to make. */
static const char *home_folder(void) {
    const char *home = getenv("HOME");
    return home && *home == '/' && access(home, F_OK) == 0 ? home : NULL;
}

/* NULL unless the user has named the cache's folder. */
static const char *chosen_folder(void) {
    const char *chosen = getenv("WEFFT_CACHE_DIR");
    return chosen && *chosen ? chosen : NULL;
}

static bool join(char folder[PATH_MAX], const char *head, const char *tail) {
    return head && snprintf(folder, PATH_MAX, "%s%s", head, tail) < PATH_MAX;
}

static bool name_folder(char folder[PATH_MAX]) {
    const char *chosen = chosen_folder();
    if (chosen && chosen[0] == '~' && (chosen[1] == '/' || !chosen[1]))
        return join(folder, home_folder(), chosen + 1);
    if (chosen)
        return strcasecmp(chosen, "none") != 0 && join(folder, chosen, "");
    const char *caches = getenv("XDG_CACHE_HOME");
    return caches && *caches == '/' ? join(folder, caches, "/wefft")
                                    : join(folder, home_folder(), "/.cache/wefft");
}

/* The entries are code that will run, so nobody else may have been able to write them. */
static bool is_private(const struct stat *status) {
    return status->st_uid == geteuid() && !(status->st_mode & (S_IWGRP | S_IWOTH));
}

static bool is_private_folder(const char *name) {
    struct stat status;
    return stat(name, &status) == 0 && S_ISDIR(status.st_mode) && is_private(&status);
}

static bool is_another_users(const char *name) {
    struct stat status;
    return stat(name, &status) == 0 && status.st_uid != geteuid() && status.st_uid != 0;
}

/* Unasked, nothing is made in another user's folder: under `sudo -E`, a ~/.cache of root's would
 * shut that user's own programs out. */
static bool prepare_folder(char folder[PATH_MAX]) {
    if (!name_folder(folder))
        return false;
    if (is_private_folder(folder))
        return true;
    bool may_make = true;
    for (char *slash = strchr(folder + 1, '/'); slash; slash = strchr(slash + 1, '/')) {
        *slash = '\0';
        if (may_make)
            mkdir(folder, S_IRWXU);
        may_make = chosen_folder() || !is_another_users(folder);
        *slash = '/';
    }
    if (may_make)
        mkdir(folder, S_IRWXU);
    return is_private_folder(folder);
}

static path path_of(const entry *self, const char *ending) {
    path name;
    (void)snprintf(name.text, sizeof name.text, "%s/%016" PRIx64 "%s", self->folder, self->hash,
                   ending);
    return name;
}

/* NULL unless the whole file could be read. */
static char *read_file(const char *name, size_t *size) {
    int file = open(name, O_RDONLY | O_CLOEXEC | O_NONBLOCK | O_NOFOLLOW);
    if (file < 0)
        return NULL;
    struct stat status;
    char *bytes = NULL;
    if (fstat(file, &status) == 0 && is_private(&status) && status.st_size > 0 &&
        status.st_size <= LARGEST_ENTRY_BYTES) {
        *size = (size_t)status.st_size;
        bytes = malloc(*size);
    }
    if (bytes && read(file, bytes, *size) != (ssize_t)*size) {
        free(bytes);
        bytes = NULL;
    }
    close(file);
    return bytes;
}

static bool load(const entry *self, wf_binary *binary) {
    size_t size = 0;
    char *bytes = read_file(path_of(self, ".kernel").text, &size);
    uint64_t checksum = 0;
    size_t header = sizeof checksum + self->key_size;
    if (bytes && size > header && memcmp(bytes + sizeof checksum, self->key, self->key_size) == 0) {
        memcpy(&checksum, bytes, sizeof checksum);
        if (checksum == hash_of(bytes + header, size - header)) {
            *binary = (wf_binary){memmove(bytes, bytes + header, size - header), size - header};
            return true;
        }
    }
    free(bytes);
    return false;
}

static bool write_all(int file, const void *bytes, size_t size) {
    return write(file, bytes, size) == (ssize_t)size;
}

/* A write beyond `ulimit -f` would end the process with a signal. */
static bool is_within_file_limit(size_t size) {
    struct rlimit limit;
    return getrlimit(RLIMIT_FSIZE, &limit) == 0 && size <= limit.rlim_cur;
}

static void store(const entry *self, const wf_binary *binary) {
    if (!is_within_file_limit(sizeof(uint64_t) + self->key_size + binary->size))
        return;
    path draft = path_of(self, ".XXXXXX");
    int file = mkostemp(draft.text, O_CLOEXEC);
    if (file < 0)
        return;
    uint64_t checksum = hash_of(binary->bytes, binary->size);
    bool is_written = write_all(file, &checksum, sizeof checksum) &&
                      write_all(file, self->key, self->key_size) &&
                      write_all(file, binary->bytes, binary->size);
    if (close(file) != 0 || !is_written || rename(draft.text, path_of(self, ".kernel").text) != 0)
        unlink(draft.text);
}

static bool is_locked_by_another(int file, const entry *self) {
    struct flock range = {.l_type = F_WRLCK,
                          .l_whence = SEEK_SET,
                          .l_start = (off_t)(self->hash % INT32_MAX),
                          .l_len = 1};
    return fcntl(file, F_SETLK, &range) != 0 && (errno == EAGAIN || errno == EACCES);
}

/* Each entry has its own byte of one file. Returns a descriptor whose closing unlocks it, or -1.
 * A process that had to wait keeps no lock: if the entry is still missing, as on a full disk, all
 * would otherwise compile one after another. */
static int lock_or_wait(const entry *self) {
    path name;
    (void)snprintf(name.text, sizeof name.text, "%s/lock", self->folder);
    int file = open(name.text, O_RDWR | O_CREAT | O_CLOEXEC | O_NOFOLLOW, S_IRUSR | S_IWUSR);
    if (file < 0 || !is_locked_by_another(file, self))
        return file;
    long waited = 0;
    long pause = 0;
    do {
        pause += pause < LONGEST_POLL_MILLISECONDS;
        nanosleep(&(struct timespec){.tv_nsec = pause * 1000000}, NULL);
        waited += pause;
    } while (waited < LONGEST_WAIT_MILLISECONDS && is_locked_by_another(file, self));
    close(file);
    return -1;
}

wefft_status wf_disk_cache_get(const char *key, wf_binary_maker *make, const void *context,
                               wf_binary *binary) {
    *binary = (wf_binary){0};
    entry self = {.key = key, .key_size = strlen(key) + 1, .hash = hash_of(key, strlen(key))};
    if (!prepare_folder(self.folder))
        return make(context, binary);
    if (load(&self, binary))
        return WEFFT_OK;
    int lock_file = lock_or_wait(&self);
    wefft_status status = WEFFT_OK;
    if (!load(&self, binary)) {
        status = make(context, binary);
        if (status == WEFFT_OK)
            store(&self, binary);
    }
    if (lock_file >= 0)
        close(lock_file);
    return status;
}

void wf_disk_cache_describe(FILE *file) {
    char folder[PATH_MAX];
    if (!name_folder(folder))
        (void)fprintf(file, "kernel cache: none\n");
    else if (access(folder, F_OK) == 0 && !is_private_folder(folder))
        (void)fprintf(
            file, "kernel cache: none, since %s is not a folder that only you can write\n", folder);
    else
        (void)fprintf(file, "kernel cache: %s\n", folder);
}
