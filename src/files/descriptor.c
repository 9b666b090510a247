/* One process's reads and writes of a file. */
#include "files/descriptor.h"

#include "core/error.h"
#include "core/paths.h"
#include "core/sizes.h"

#include <errno.h>
#include <fcntl.h>
#include <inttypes.h>
#include <stdlib.h>
#include <string.h>
#include <sys/resource.h>
#include <sys/stat.h>
#include <unistd.h>

wefft_status wf_file_fail(const wf_file *file, wefft_status status, const char *reason) {
    return wf_fail(status, "cannot %s %s: %s", file->is_writing ? "write" : "read",
                   wf_format_path(file->name).text, reason);
}

wefft_status wf_file_open(wf_file *file, const char *path) {
    /* Without O_NONBLOCK, opening a pipe would wait for its other end. */
    file->descriptor =
        open(path, (file->is_writing ? O_WRONLY : O_RDONLY) | O_NONBLOCK | O_CLOEXEC);
    file->is_open = file->descriptor >= 0;
    struct stat facts;
    if (!file->is_open || fstat(file->descriptor, &facts) != 0)
        return wf_file_fail(file, WEFFT_INVALID, strerror(errno));
    if (!S_ISREG(facts.st_mode))
        return wf_file_fail(file, WEFFT_INVALID, "it is not a regular file");
    file->bytes = facts.st_size;
    return WEFFT_OK;
}

wefft_status wf_file_check_limit(const wf_file *file, int64_t bytes) {
    struct rlimit limit;
    if (getrlimit(RLIMIT_FSIZE, &limit) == 0 && (rlim_t)bytes > limit.rlim_cur)
        return wf_file_fail(file, WEFFT_FAILED, strerror(EFBIG));
    return WEFFT_OK;
}

wefft_status wf_file_transfer(const wf_file *file, int64_t offset, void *memory, int64_t bytes) {
    for (int64_t done = 0; done < bytes;) {
        char *next = (char *)memory + done;
        size_t rest = (size_t)(bytes - done);
        ssize_t moved = file->is_writing ? pwrite(file->descriptor, next, rest, offset + done)
                                         : pread(file->descriptor, next, rest, offset + done);
        if (moved == 0)
            return wf_file_fail(file, WEFFT_FAILED, "it has been cut off meanwhile");
        if (moved < 0 && errno != EINTR)
            return wf_file_fail(file, WEFFT_FAILED, strerror(errno));
        done += wf_max(moved, 0);
    }
    return WEFFT_OK;
}

wefft_status wf_file_read_header(const wf_file *file, wf_npy_header *header) {
    char complaint[WF_NPY_COMPLAINT_SIZE], *start = malloc(WF_NPY_HEADER_LIMIT);
    if (!start)
        return wf_out_of_memory("a file's header");
    int64_t length = wf_min(file->bytes, WF_NPY_HEADER_LIMIT);
    wefft_status status = wf_file_transfer(file, 0, start, length);
    if (status == WEFFT_OK && !wf_npy_parse_header(start, (size_t)length, header, complaint))
        status = wf_fail(WEFFT_INVALID, "%s %s", wf_format_path(file->name).text, complaint);
    free(start);
    if (status != WEFFT_OK || file->bytes == header->file_bytes)
        return status;
    return wf_fail(WEFFT_INVALID,
                   "%s %s: it has %" PRId64 " bytes, and its header calls for %" PRId64,
                   wf_format_path(file->name).text,
                   file->bytes < header->file_bytes ? "is cut off"
                                                    : "is damaged, or holds more than one array",
                   file->bytes, header->file_bytes);
}

/* A network file system may report a full disk as late as either of these calls. */
wefft_status wf_file_close(wf_file *file, wefft_status status) {
    if (!file->is_open)
        return status;
    file->is_open = false;
    if (status == WEFFT_OK && file->is_writing && fsync(file->descriptor) != 0)
        status = wf_file_fail(file, WEFFT_FAILED, strerror(errno));
    if (close(file->descriptor) != 0 && status == WEFFT_OK && file->is_writing)
        status = wf_file_fail(file, WEFFT_FAILED, strerror(errno));
    return status;
}
