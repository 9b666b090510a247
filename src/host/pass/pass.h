/* A pass: all lines along one axis of a region, from one array to a list of pieces.
 *
 * Its unit of work is a panel, a run of neighbouring lines. Results go from the kernel straight to
 * the pieces where they can. Where they cannot, as when a piece has only part of a panel's lines,
 * they go to a staging buffer, and on to the pieces while the next panel is computed. */
#ifndef WF_HOST_PASS_PASS_H
#define WF_HOST_PASS_PASS_H

#include "host/sweep/copy.h"

/* What holds for all the pieces that a pass stores to. */
typedef struct {
    int64_t most;             /* in one job */
    wf_axis_set cut_axes;     /* along which some piece lacks part of its job */
    wf_axis_set strided_axes; /* along which some piece is not contiguous */
    wf_axis_set ragged_axes;  /* along which some piece's stride is no multiple of a cache line */
    bool begin_ragged;        /* some piece begins inside a cache line of its buffer */
    bool are_stacked;         /* see wf_pieces_are_stacked */
} wf_piece_summary;

typedef struct {
    wf_pass pass;
    wefft_direction direction;
    double scale;
    const wf_host_kernel *kernel;
    wf_line_format format;
    wf_view source; /* its region has the counts that jobs will have at most */
    wf_view target; /* the strides of a typical piece */
    wf_piece_summary pieces;
    int threads; /* that share its panels */
    int64_t cache_bytes;
    int64_t panel_bytes;      /* that suit the cache */
    int64_t most_panel_bytes; /* that the workspace can spare; 0: no more than those */
    bool has_cache_to_itself; /* no plane shares it */
    bool source_is_far;       /* in memory, and not in a plane */
    bool target_is_far;       /* likewise, and not brought near by reading the source */
    bool source_is_stacked;   /* its jobs have source pieces; see wf_pieces_are_stacked */
    bool prefetches_source, prefetches_target, is_nontemporal;
} wf_pass_request;

typedef struct {
    wf_pass_request request;
    wf_plan_1d lines;
    wf_fourier_pass fourier; /* zeroed unless the lines have such a plan */
    wf_twiddles twiddles;    /* zeroed unless the pass has a twiddle */
    int lane_axis;           /* neighbouring lines differ along it */
    wf_axis_order order;
    int tile_lines;
    int64_t tile_work;
    int64_t panel_lines;  /* at most */
    int strip_axis;       /* the fastest of the others */
    int64_t panel_strips; /* at most; if above 1, they are whole */
    int64_t line_group;   /* panels begin at its multiples: whole tiles and whole cache lines */
    bool loads_whole_rows;
    int64_t lines_together;
    bool is_row_batch, is_staged;
    int run_axis;    /* contiguous in the staging buffers, and in the pieces if any is */
    bool joins_rows; /* a staged panel has no gaps between its rows, like its place in the target */
    int64_t staging_pitch, staging_bytes, tiles_bytes, rows_bytes; /* in bytes */
    int64_t scratch_bytes;                                         /* for each worker */
} wf_host_pass;

typedef struct {
    wf_array source;
    wf_region region; /* of the source; whole along the pass's axis */
    int64_t piece_count;
    const wf_view *piece_views;
    void *const *piece_addresses;
    int64_t first_panel, end_panel;
    char *scratch;
    wf_rows afterwards;       /* what the worker will read next, if it is worth prefetching */
    int64_t work_before_next; /* of other passes, before the worker's next job of this one */
    /* If there are any, they hold the source, which only lends its strides and the first's address.
     */
    int64_t source_count;
    const wf_view *source_views;
    void *const *source_addresses;
} wf_pass_job;

/* One thread's state from job to job. It starts zeroed, and ends with wf_worker_finish. */
typedef struct {
    wf_traffic traffic;
    int slot; /* which staging buffer is next */
} wf_worker;

/* Of an element of `width` scalars. */
static inline int64_t wf_pass_bytes(const wf_host_pass *pass, int width) {
    return (pass->request.format.single ? 4L : 8L) * width;
}

static inline bool wf_is_contiguous_along(const wf_view *view, int axis) {
    return view->stride[axis] == 1 && view->region.count[axis] > 1;
}

/* The size of the fewest even parts of `count` that are at most `most`, or 1. */
static inline int64_t wf_even_part(int64_t count, int64_t most) {
    return wf_divide_up(count, wf_divide_up(count, wf_max(1, most)));
}

static inline int64_t wf_lines_per_thread(const wf_host_pass *pass) {
    const wf_region *region = &pass->request.source.region;
    int64_t lines = wf_region_volume(region) / region->count[pass->request.pass.axis];
    return wf_divide_up(lines, pass->request.threads);
}

/* That a panel may have. They must lie evenly in the target. */
static inline int64_t wf_most_strips(const wf_host_pass *pass) {
    const wf_pass_request *request = &pass->request;
    bool are_even = request->pieces.most == 1 || request->pieces.are_stacked;
    return pass->lines.fourier && are_even && !pass->is_staged && !request->pass.twiddle.order
               ? request->source.region.count[pass->strip_axis]
               : 1;
}

/* Whatever the status, the pass is passed to wf_host_pass_free. */
wefft_status wf_host_pass_make(const wf_pass_request *request, wf_host_pass *pass);
void wf_host_pass_free(wf_host_pass *pass);

int64_t wf_panel_count(const wf_host_pass *pass, const wf_region *region);

/* Roughly how many entries the kernel works on. They pace the traffic. */
int64_t wf_pass_work(const wf_host_pass *pass, const wf_region *region);

/* The memory that a job's first panel would prefetch. */
wf_rows wf_first_rows(const wf_host_pass *pass, const wf_array *source, const wf_region *region);

/* The job's scratch stays in use until the worker's next job, or its finish. */
void wf_host_pass_run(const wf_host_pass *pass, const wf_pass_job *job, wf_worker *worker);
void wf_worker_finish(const wf_host_kernel *kernel, wf_worker *worker);

#endif
