/* Opens files for MPI-IO whatever their names, and checks every transfer. */
#include "shared_file.h"

#include "failure.h"

#include <errno.h>
#include <fcntl.h>
#include <string.h>
#include <sys/stat.h>
#include <unistd.h>

static wefft_status cannot(const shared_file *file, wefft_status status, const char *reason) {
    return FAIL(status, "cannot %s %s: %s", file->writing ? "write" : "read", file->name, reason);
}

static wefft_status from_mpi(const shared_file *file, int code) {
    if (code == MPI_SUCCESS)
        return WEFFT_OK;
    char reason[MPI_MAX_ERROR_STRING];
    int length;
    MPI_Error_string(code, reason, &length);
    return cannot(file, WEFFT_FAILED, reason);
}

/* MPI gets the descriptor's name, never the user's: it would take the text before a colon for a
 * file system's type, and Open MPI overflows a buffer on long paths. */
static wefft_status open_descriptor(int descriptor, shared_file *file) {
    struct stat facts;
    if (fstat(descriptor, &facts) != 0)
        return cannot(file, WEFFT_FAILED, strerror(errno));
    if (!S_ISREG(facts.st_mode))
        return cannot(file, WEFFT_INVALID, "it is not a regular file");
    file->bytes = facts.st_size;
    char alias[64];
    snprintf(alias, sizeof alias, "/proc/self/fd/%d", descriptor);
    int code = MPI_File_open(MPI_COMM_SELF, alias, file->writing ? MPI_MODE_RDWR : MPI_MODE_RDONLY,
                             MPI_INFO_NULL, &file->handle);
    file->open = code == MPI_SUCCESS;
    return from_mpi(file, code);
}

wefft_status shared_file_open(const char *path, const char *name, bool writing, shared_file *file) {
    *file = (shared_file){.name = name, .writing = writing};
    /* Without O_NONBLOCK, opening a pipe would wait for its writer. */
    int descriptor = open(path, (writing ? O_RDWR : O_RDONLY) | O_NONBLOCK | O_CLOEXEC);
    if (descriptor < 0)
        return cannot(file, WEFFT_INVALID, strerror(errno));
    wefft_status status = open_descriptor(descriptor, file);
    close(descriptor);
    return status;
}

wefft_status shared_file_transfer(const shared_file *file, int64_t offset, void *memory,
                                  int bytes) {
    MPI_Status outcome;
    int code = file->writing
                   ? MPI_File_write_at(file->handle, offset, memory, bytes, MPI_BYTE, &outcome)
                   : MPI_File_read_at(file->handle, offset, memory, bytes, MPI_BYTE, &outcome);
    if (code != MPI_SUCCESS)
        return from_mpi(file, code);
    int moved = 0;
    MPI_Get_count(&outcome, MPI_BYTE, &moved);
    if (moved == bytes)
        return WEFFT_OK;
    return cannot(file, WEFFT_FAILED,
                  file->writing ? "a write fell short; the disk may be full" : "a read fell short");
}

wefft_status shared_file_close(shared_file *file) {
    if (!file->open)
        return WEFFT_OK;
    file->open = false;
    int synced = file->writing ? MPI_File_sync(file->handle) : MPI_SUCCESS;
    int closed = MPI_File_close(&file->handle);
    return file->writing ? from_mpi(file, synced == MPI_SUCCESS ? closed : synced) : WEFFT_OK;
}
