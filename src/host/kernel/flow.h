/* How the kernel moves the flows of host/traffic.h, mostly in traffic.c. */
#ifndef WF_HOST_KERNEL_FLOW_H
#define WF_HOST_KERNEL_FLOW_H

#include "host/kernel/vector.h"
#include "host/traffic.h"

#define move_owed_lines WF_OWN(move_owed_lines)
#define prefetch_all_but_run WF_OWN(prefetch_all_but_run)
#define store_all_but_run WF_OWN(store_all_but_run)
#define prefetch_rows WF_OWN(prefetch_rows)
#define drain WF_OWN(drain)
#define fence WF_OWN(fence)
#define store_row_nontemporal WF_OWN(store_row_nontemporal)

enum {
    IS_NARROW = sizeof(vector) < WF_CACHE_LINE,
    SCALAR_BYTES = sizeof(scalar),
    COMPLEX_BYTES = 2 * SCALAR_BYTES,
    SCALARS_PER_LINE = WF_CACHE_LINE / SCALAR_BYTES
};

void move_owed_lines(wf_traffic *traffic);

/* These move the wanted lines, but for a last run of at most `most` in the row at hand. They return
 * its length. */
int64_t prefetch_all_but_run(wf_prefetch *ahead, int64_t wanted, int64_t most);
int64_t store_all_but_run(wf_nontemporal_flow *flow, int64_t wanted, int64_t most);

void prefetch_rows(wf_rows rows);
void drain(wf_nontemporal_flow *flow);
void fence(void);

/* The row's whole cache lines go past the cache, and its ragged ends through it. */
void store_row_nontemporal(char *to, const char *from, int64_t bytes);

WF_INLINE int64_t owe(wf_pace *pace, int64_t entries) {
    return pace->owed += entries * pace->rate;
}

/* Takes the whole lines that are owed after so many more entries. */
WF_INLINE int64_t collect(wf_pace *pace, int64_t entries) {
    uint64_t owed = (uint64_t)owe(pace, entries);
    pace->owed = (int64_t)(owed % WF_WHOLE_LINE);
    return (int64_t)(owed / WF_WHOLE_LINE);
}

/* For work that prefetches nothing between its legs: the traffic then moves in short bursts. */
WF_INLINE void account(wf_traffic *traffic, int64_t entries) {
    enum { BURST_LINES = 8 };
    int64_t owed = owe(&traffic->source.pace, entries) | owe(&traffic->target.pace, entries) |
                   owe(&traffic->stores.pace, entries);
    if (owed >= (int64_t)BURST_LINES * WF_WHOLE_LINE)
        move_owed_lines(traffic);
}

/* Into the second-level cache: the first has no room to spare. */
WF_INLINE void prefetch(const char *address) {
    __builtin_prefetch(address, 0, 2);
}

WF_INLINE void prefetch_ragged_ends(const char *row, int64_t bytes) {
    if ((uintptr_t)row % WF_CACHE_LINE != 0)
        prefetch(row);
    if ((uintptr_t)(row + bytes) % WF_CACHE_LINE != 0)
        prefetch(row + bytes);
}

#endif
