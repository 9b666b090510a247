/* Lists of things that are shared until their last user has gone. Each begins with a wf_counted. */
#ifndef WF_CUDA_DRIVER_COUNTED_H
#define WF_CUDA_DRIVER_COUNTED_H

#include <stdbool.h>
#include <stddef.h>
#include <stdint.h>

typedef struct wf_counted {
    struct wf_counted *next;
    int64_t users;
} wf_counted;

/* The first thing that serves, which gains a user; or NULL. */
static inline void *wf_counted_share(wf_counted *list,
                                     bool (*serves)(const void *thing, const void *wanted),
                                     const void *wanted) {
    while (list && !serves(list, wanted))
        list = list->next;
    if (list)
        list->users++;
    return list;
}

/* The caller is its first user. */
static inline void wf_counted_add(wf_counted **list, wf_counted *thing) {
    *thing = (wf_counted){*list, 1};
    *list = thing;
}

/* Returns whether that was its last user. It has then left the list, and the caller frees it. */
static inline bool wf_counted_drop(wf_counted **list, wf_counted *thing) {
    if (--thing->users > 0)
        return false;
    while (*list && *list != thing)
        list = &(*list)->next;
    *list = thing->next;
    return true;
}

#endif
