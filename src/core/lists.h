/* Arrays that grow. */
#ifndef WF_CORE_LISTS_H
#define WF_CORE_LISTS_H

#include <stdint.h>
#include <stdlib.h>

/* Returns the array with room for one more item, or NULL, which leaves it as it was. */
static inline void *wf_with_room(void *items, int64_t count, int64_t *room, size_t item_bytes) {
    if (count < *room)
        return items;
    int64_t wanted = *room ? 2 * *room : 8;
    void *grown = realloc(items, (size_t)wanted * item_bytes);
    *room = grown ? wanted : *room;
    return grown;
}

#endif
