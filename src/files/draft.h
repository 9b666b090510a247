/* A file that is written under a temporary name, and takes its own name only when complete. */
#ifndef WF_FILES_DRAFT_H
#define WF_FILES_DRAFT_H

#include "core/paths.h"
#include "files/descriptor.h"

#include <sys/stat.h>

typedef struct {
    char target[PATH_MAX], folder[PATH_MAX]; /* of the file's name, with its links followed */
    char path[PATH_MAX];                     /* in that folder; empty while no draft exists */
    bool has_old_file, is_listed;
    struct stat old_file;
} wf_draft;

/* Makes a zeroed draft one of so many bytes, and opens it as `file`, which has its name. Whatever
 * the status, the draft is passed to wf_draft_discard. One process makes these calls. */
wefft_status wf_draft_create(wf_draft *draft, wf_file *file, int64_t bytes);

/* Replaces the target in one step. The writers must have closed their files. */
wefft_status wf_draft_publish(wf_draft *draft, const wf_file *file);

/* Removes a draft that was not published. */
void wf_draft_discard(wf_draft *draft);

#endif
