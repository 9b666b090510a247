/* A file of which each rank reads or writes its own part, through MPI-IO. */
#ifndef WEFFT_CLI_SHARED_FILE_H
#define WEFFT_CLI_SHARED_FILE_H

#include <wefft.h>

typedef struct {
    const char *name; /* as the user gave it, for messages */
    bool open, writing;
    MPI_File handle;
    int64_t bytes;
} shared_file;

/* All calls are local, so one rank's failure leaves no other waiting inside MPI-IO. */
wefft_status shared_file_open(const char *path, const char *name, bool writing, shared_file *file);

/* Reads or writes, as the file was opened, exactly `bytes` bytes. */
wefft_status shared_file_transfer(const shared_file *file, int64_t offset, void *memory, int bytes);

/* What was written is on the disk when this succeeds. Takes a file that is not open. */
wefft_status shared_file_close(shared_file *file);

#endif
