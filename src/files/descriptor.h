/* One process's reads and writes of a file. They are plain system calls, so that plans without MPI
 * have them too, and one rank's failure leaves no other waiting. */
#ifndef WF_FILES_DESCRIPTOR_H
#define WF_FILES_DESCRIPTOR_H

#include "files/npy_header.h"

typedef struct {
    const char *name; /* as the user gave it, for messages */
    bool is_writing, is_open;
    int descriptor;
    int64_t bytes; /* when it was opened */
} wf_file;

/* Sets the message "cannot write NAME: REASON", or the same for reading. */
wefft_status wf_file_fail(const wf_file *file, wefft_status status, const char *reason);

/* `file` has its name and direction. Whatever the status, it is passed to wf_file_close. */
wefft_status wf_file_open(wf_file *file, const char *path);

/* Fails where writing up to this size would raise SIGXFSZ, which ends a process. */
wefft_status wf_file_check_limit(const wf_file *file, int64_t bytes);

/* Reads or writes exactly so many bytes. */
wefft_status wf_file_transfer(const wf_file *file, int64_t offset, void *memory, int64_t bytes);

/* Of an open file. Its size must be the one that the header states. */
wefft_status wf_file_read_header(const wf_file *file, wf_npy_header *header);

/* Passes on a failed `status`. Otherwise what was written is on the disk when this succeeds. */
wefft_status wf_file_close(wf_file *file, wefft_status status);

#endif
