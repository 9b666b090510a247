/* An entry is one file, named by its key's hash: a checksum, the key, and the binary. It appears by
 * a rename, so reading needs no lock. */
#include "cuda/disk_cache.h"

#include <errno.h>
#include <fcntl.h>
#include <inttypes.h>
#include <limits.h>
#include <stdlib.h>
#include <string.h>
#include <sys/stat.h>
#include <time.h>
#include <unistd.h>

enum {
    LARGEST_ENTRY_BYTES = 64 << 20,
    NAME_SIZE = 32,
    /* A process that has been stopped while compiling holds the others up for no longer. */
    LONGEST_WAIT_MILLISECONDS = 20000,
    POLL_MILLISECONDS = 5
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

static bool name_folder(char folder[PATH_MAX]) {
    static const char *const places[][2] = {
        {"WEFFT_CACHE_DIR", ""}, {"XDG_CACHE_HOME", "/wefft"}, {"HOME", "/.cache/wefft"}};
    for (size_t i = 0; i < sizeof places / sizeof *places; i++) {
        const char *value = getenv(places[i][0]);
        if (value && *value)
            return strcmp(value, "none") != 0 &&
                   snprintf(folder, PATH_MAX, "%s%s", value, places[i][1]) < PATH_MAX;
    }
    return false;
}

/* The entries are code that will run, so nobody else may have been able to write them. */
static bool is_private(const struct stat *status) {
    return status->st_uid == geteuid() && !(status->st_mode & (S_IWGRP | S_IWOTH));
}

static bool prepare_folder(char folder[PATH_MAX]) {
    if (!name_folder(folder))
        return false;
    for (char *slash = strchr(folder + 1, '/'); slash; slash = strchr(slash + 1, '/')) {
        *slash = '\0';
        mkdir(folder, S_IRWXU);
        *slash = '/';
    }
    mkdir(folder, S_IRWXU);
    struct stat status;
    return stat(folder, &status) == 0 && S_ISDIR(status.st_mode) && is_private(&status);
}

static path path_of(const entry *self, const char *ending) {
    path name;
    (void)snprintf(name.text, sizeof name.text, "%s/%016" PRIx64 "%s", self->folder, self->hash,
                   ending);
    return name;
}

/* NULL unless the whole file could be read. */
static char *read_file(const char *name, size_t *size) {
    int file = open(name, O_RDONLY | O_CLOEXEC | O_NONBLOCK);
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

static void store(const entry *self, const wf_binary *binary) {
    path draft = path_of(self, ".XXXXXX");
    int file = mkstemp(draft.text);
    if (file < 0)
        return;
    uint64_t checksum = hash_of(binary->bytes, binary->size);
    bool is_written = write_all(file, &checksum, sizeof checksum) &&
                      write_all(file, self->key, self->key_size) &&
                      write_all(file, binary->bytes, binary->size);
    if (close(file) != 0 || !is_written || rename(draft.text, path_of(self, ".kernel").text) != 0)
        unlink(draft.text);
}

/* Each entry has its own byte of one file. Returns a descriptor whose closing unlocks it, or -1. */
static int lock(const entry *self) {
    path name;
    (void)snprintf(name.text, sizeof name.text, "%s/lock", self->folder);
    int file = open(name.text, O_RDWR | O_CREAT | O_CLOEXEC, S_IRUSR | S_IWUSR);
    struct flock range = {.l_type = F_WRLCK,
                          .l_whence = SEEK_SET,
                          .l_start = (off_t)(self->hash % INT32_MAX),
                          .l_len = 1};
    for (int waited = 0; file >= 0 && waited < LONGEST_WAIT_MILLISECONDS;
         waited += POLL_MILLISECONDS) {
        if (fcntl(file, F_SETLK, &range) == 0 || (errno != EAGAIN && errno != EACCES))
            break;
        nanosleep(&(struct timespec){.tv_nsec = POLL_MILLISECONDS * 1000000L}, NULL);
    }
    return file;
}

wefft_status wf_disk_cache_get(const char *key, wf_binary_maker *make, const void *context,
                               wf_binary *binary) {
    *binary = (wf_binary){0};
    entry self = {.key = key, .key_size = strlen(key) + 1, .hash = hash_of(key, strlen(key))};
    if (!prepare_folder(self.folder))
        return make(context, binary);
    if (load(&self, binary))
        return WEFFT_OK;
    int lock_file = lock(&self);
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
