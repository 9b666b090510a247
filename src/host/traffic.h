/* Memory traffic that runs beside the arithmetic.
 *
 * A core can have only a few cache lines in flight, so a burst of loads or stores stalls it. While
 * one panel is computed, the kernel instead prefetches the next one, and streams out the previous
 * one if that was staged, a few lines after each butterfly. */
#ifndef WF_HOST_TRAFFIC_H
#define WF_HOST_TRAFFIC_H

#include <wefft.h>

enum { WF_BURST_LINES = 16 };

/* Rows of memory. Sizes are in bytes. */
typedef struct {
    const char *first;
    int64_t rows, pitch, bytes;
} wf_rows;

/* Rows to stream past the cache. Only whole cache lines stream well, so where a target row goes on
 * in the next panel, its last partial line is carried over and written with that panel. */
typedef struct {
    wf_rows from;
    char *to;
    int64_t to_pitch;
    bool has_carry;       /* each row of `from` is preceded by the 64 bytes before it */
    int64_t carry_offset; /* from a row of `from` to where its carry goes; 0: the row ends here */
} wf_outflow;

typedef struct {
    wf_rows rows; /* not yet begun */
    const char *next, *end;
} wf_prefetch;

typedef struct {
    /* The kernel subtracts the entries that it has worked on, and moves a burst when this falls
     * below zero. */
    int64_t credit;
    int64_t interval; /* the credit that a burst earns */

    wf_prefetch prefetches[2];

    wf_outflow *outflow, *outflows_end; /* used up as they are streamed */
    const char *from;
    char *to;
    int64_t lines_left; /* in the row at hand */
} wf_traffic;

#endif
