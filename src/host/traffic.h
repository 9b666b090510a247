/* Memory traffic that runs beside the arithmetic: prefetches, and non-temporal stores.
 *
 * A core can have only a few cache lines in flight, so a burst of loads or stores stalls it. While
 * one panel or plane is computed, the kernel instead prefetches the next one, and drains the
 * previous one if that was staged. It moves a cache line at a time, between a butterfly's legs.
 * Narrow vectors prefetch so, and store between loops of butterflies. */
#ifndef WF_HOST_TRAFFIC_H
#define WF_HOST_TRAFFIC_H

#include "core/sizes.h"

/* Rows of memory. Sizes are in bytes. */
typedef struct {
    const char *first;
    int64_t rows, pitch, bytes;
} wf_rows;

/* Rows without gaps between them, as one. */
static inline wf_rows wf_joined_rows(wf_rows rows) {
    int64_t bytes = rows.rows * rows.bytes;
    return rows.rows > 1 && rows.pitch == rows.bytes ? (wf_rows){rows.first, 1, bytes, bytes}
                                                     : rows;
}

enum { WF_WHOLE_LINE = 1 << 16 };

/* A flow owes `rate` for every entry that the kernel works on. Both count cache lines, in units of
 * 1 / WF_WHOLE_LINE. A flow that has ended may have the rate 0. */
typedef struct {
    int64_t rate, owed;
} wf_pace;

static inline wf_pace wf_even_pace(int64_t bytes, int64_t work) {
    return (wf_pace){wf_divide_up(bytes * (WF_WHOLE_LINE / WF_CACHE_LINE), wf_max(1, work)), 0};
}

typedef struct {
    wf_pace pace;
    wf_rows rows; /* not yet begun */
    const char *next;
    int64_t lines_left; /* in the row at hand */
} wf_prefetch;

static inline wf_prefetch wf_prefetch_during(wf_rows rows, int64_t work) {
    return (wf_prefetch){wf_even_pace(rows.rows * (rows.bytes + WF_CACHE_LINE), work), rows,
                         rows.first, 0};
}

/* Rows for non-temporal stores. Only whole cache lines suit those, so where a target row goes on
 * in the next panel, its last partial line is carried over and written with that panel. */
typedef struct {
    wf_rows from;
    char *to;
    int64_t to_pitch;
    bool has_carry;       /* each row of `from` is preceded by the 64 bytes before it */
    int64_t carry_offset; /* from a row of `from` to where its carry goes; 0: the row ends here */
} wf_outflow;

typedef struct {
    wf_pace pace;
    wf_outflow *outflow, *outflows_end; /* used up as they are stored */
    const char *from;
    char *to;
    int64_t lines_left; /* in the row at hand */
} wf_nontemporal_flow;

typedef struct {
    wf_prefetch source, target;
    wf_nontemporal_flow stores;
} wf_traffic;

#endif
