/* A file that is written under a temporary name, and takes its own name only when complete. */
#ifndef WEFFT_CLI_DRAFT_H
#define WEFFT_CLI_DRAFT_H

#include <limits.h>
#include <sys/types.h>
#include <wefft.h>

typedef struct {
    const char *name;      /* as the user gave it */
    char target[PATH_MAX]; /* the name with its links followed */
    char path[PATH_MAX];   /* beside the target; empty while no draft exists */
    mode_t mode;
} draft;

/* One process makes these calls, for one draft at a time. If a signal ends it, the draft goes. */
wefft_status draft_create(const char *name, int64_t bytes, draft *file);

/* Replaces the target in one step. The writers must have synchronised their data. */
wefft_status draft_publish(draft *file);

/* Removes a draft that was not published. */
void draft_discard(draft *file);

#endif
