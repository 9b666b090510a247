/* The paths of files that the library replaces whole. */
#ifndef WF_CORE_PATHS_H
#define WF_CORE_PATHS_H

#include <limits.h>
#include <stdbool.h>

/* Follows symbolic links, even to no file, and finds the folder that holds the file, or would.
 * Returns false at a link in /proc, where /dev/stdout leads: it stands for a file that a process
 * has open, and to replace that would lose what the process writes. */
bool wf_follow_links(const char *path, char target[PATH_MAX], char folder[PATH_MAX]);

typedef struct {
    char text[404];
} wf_path_text;

/* For a message. A long path loses its start, to leave room for the cause. */
wf_path_text wf_format_path(const char *path);

#endif
