/* The paths of files that the library replaces whole. */
#include "core/paths.h"

#include "core/text.h"

#include <libgen.h>
#include <linux/magic.h>
#include <stdio.h>
#include <string.h>
#include <sys/vfs.h>
#include <unistd.h>

enum { MOST_LINKS = 40 }; /* as many as Linux follows */

bool wf_follow_links(const char *path, char target[PATH_MAX], char folder[PATH_MAX]) {
    target[0] = '\0';
    wf_append(target, PATH_MAX, "%s", path);
    for (int links = 0; links <= MOST_LINKS; links++) {
        char copy[PATH_MAX], link[PATH_MAX] = "";
        memcpy(copy, target, strlen(target) + 1);
        (void)snprintf(folder, PATH_MAX, "%s", dirname(copy));
        if (readlink(target, link, sizeof link - 1) <= 0)
            break;
        struct statfs facts;
        if (statfs(folder, &facts) == 0 && facts.f_type == PROC_SUPER_MAGIC)
            return false;
        target[0] = '\0';
        wf_append(target, PATH_MAX, "%s/%s", *link == '/' ? "" : folder, link);
    }
    return true;
}

wf_path_text wf_format_path(const char *path) {
    wf_path_text shown = {""};
    size_t length = strlen(path), room = sizeof shown.text - sizeof "...";
    size_t hidden = length > room ? length - room : 0;
    wf_append(shown.text, sizeof shown.text, "%s%s", hidden ? "..." : "", path + hidden);
    return shown;
}
