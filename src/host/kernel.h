/* The vectorised kernels. The sources in kernel/ are compiled once for each precision and vector
 * set, and each build exports one of these tables. */
#ifndef WF_HOST_KERNEL_H
#define WF_HOST_KERNEL_H

#include "host/fourier/batches.h"
#include "host/plan_1d/plan_1d.h"
#include "host/traffic.h"
#include "platform/twiddles.h"

/* Tiles up to this size go through their stages together, in the first-level cache. */
enum { WF_RESIDENT_BYTES = 16 * 1024 };

/* Lines side by side in memory. Strides are in bytes. */
typedef struct {
    char *first;
    int64_t element_stride, line_stride;
    /* Of a source that lies in pieces: the bytes from `first` to each row, in place of the element
     * stride. The last of them is repeated WF_ROWS_AHEAD times, for the prefetching. Or NULL. */
    const int64_t *row_offsets;
} wf_line_array;

enum { WF_ROWS_AHEAD = 16 };

static inline char *wf_row_at(const wf_line_array *lines, int64_t k) {
    return lines->first + (lines->row_offsets ? lines->row_offsets[k] : k * lines->element_stride);
}

/* Where results go. Lines that lie side by side may be cut into pieces, so each of their rows has
 * an address of its own: element k of the first line is then at rows[k] + offset. */
typedef struct {
    wf_line_array array; /* if there are no rows */
    char *const *rows;
    int64_t offset;
    /* Store the rows past the cache. Except from a row batch, they must then be alike in their
     * alignment to a cache line, and whole tiles must begin on one. */
    bool is_nontemporal;
    bool is_aligned; /* each row begins a cache line, past the head of the panel */
} wf_line_target;

/* A wf_twiddle, for lines whose indices along its axis begin at `first` and go up by `step`. */
typedef struct {
    const wf_twiddles *tables; /* NULL: there is none */
    bool precedes;
    int64_t first, step;
} wf_panel_twiddle;

/* Lines to transform together: several tiles' worth. */
typedef struct {
    const wf_plan_1d *lines;
    const wf_fourier_pass *fourier; /* if the lines have a plan of the Fourier kernel */
    int64_t line_count;
    wf_line_array from;
    wf_line_target to;
    /* So many lines go in a partial tile first, so that the others store whole cache lines. */
    int64_t head_lines;
    double scale;
    /* The source is read row by row across all tiles, and the kernel prefetches the next rows. This
     * is for sources whose rows would evict each other from the cache long before their use. */
    bool loads_whole_rows;
    int64_t lines_together; /* whole tiles, for which `tiles` has room */
    void *tiles;
    wf_panel_twiddle twiddle;
    int64_t first_line; /* its index along the lanes' axis */
    /* See host/plan_1d/row_batch.h. A row batch has no twiddle, and ignores `head_lines`. */
    bool is_row_batch;
    /* Only the Fourier kernel takes several strips of `line_count` lines. Strides are in bytes. */
    int64_t strip_count, from_strip_stride, to_strip_stride;
    bool keeps_rows; /* they lie as in the last panel that had these `tiles`, but for a shift */
} wf_panel;

typedef enum {
    WF_CAST,    /* from one precision to the other */
    WF_ADD,     /* of one type */
    WF_MULTIPLY /* a complex target takes a real source too */
} wf_operation;

/* What to do to each element of one run with its partner in another. */
typedef struct {
    wf_operation operation;
    wefft_type from_type, to_type;
    int64_t count, from_stride, to_stride; /* in elements */
} wf_run_pair;

typedef struct {
    const char *name;
    int lanes;

    /* Reads each tile wholly before it writes it. */
    void (*transform)(const wf_panel *panel, wf_traffic *traffic);
    /* Roughly how many entries `transform` works on for one tile. That depends on whether the tile
     * loads and stores rows. */
    int64_t (*tile_work)(const wf_plan_1d *lines, bool loads_rows, bool stores_rows);
    /* Stores all that is left of the outflows. */
    void (*drain)(wf_nontemporal_flow *flow);
    void (*prefetch)(wf_rows rows);
    /* Makes non-temporal stores visible to other cores before any later store. */
    void (*fence)(void);

    const struct wf_four_step_kernel *four_step; /* see host/four_step/four_step_kernel.h */

    void (*combine)(const wf_run_pair *runs, const void *from, void *to);
} wf_host_kernel;

/* The widest that this processor runs and WEFFT_VECTORS allows. */
wefft_status wf_choose_kernel(bool single, const wf_host_kernel **kernel);

#endif
