/* Dealing a chunk's panels or planes to the threads.
 *
 * Cores that share memory with others differ in speed from moment to moment, and with even shares
 * all would wait for the slowest. So threads claim their work as they go: long runs at first, which
 * prefetch well, and single units at the end. */
#ifndef WF_HOST_SHARES_H
#define WF_HOST_SHARES_H

#include "core/sizes.h"

#include <stdatomic.h>

typedef struct {
    int64_t begin, end;
} wf_work_range;

/* One thread's part in a chunk. */
typedef struct {
    int thread, threads;
    _Atomic int64_t *claimed; /* by all of them, from 0 on; NULL: each has an even share */
    bool has_its_share;
} wf_sharer;

/* Of an even share of what is left, a claim takes one part in so many. A thread that is slower by
 * this factor then holds up no other. */
enum { WF_CLAIMS_PER_SHARE = 2 };

/* Finds the thread's next units, of `total`. Returns false once it has no more. */
static inline bool wf_take_work(wf_sharer *self, int64_t total, wf_work_range *taken) {
    if (!self->claimed) {
        if (self->has_its_share)
            return false;
        self->has_its_share = true;
        *taken = (wf_work_range){wf_even_start(total, self->threads, self->thread),
                                 wf_even_start(total, self->threads, self->thread + 1)};
        return taken->begin < taken->end;
    }
    int64_t parts = (int64_t)WF_CLAIMS_PER_SHARE * self->threads;
    taken->begin = atomic_load(self->claimed);
    do
        taken->end = taken->begin + wf_divide_up(total - taken->begin, parts);
    while (!atomic_compare_exchange_weak(self->claimed, &taken->begin, taken->end));
    return taken->begin < taken->end;
}

#endif
