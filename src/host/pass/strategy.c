/* Estimating a pass's strategy for the Fourier kernel. It is a pure function of the request. */
#include "host/pass/strategy.h"

#include <math.h>

/* A row batch shares the first-level cache with its source and its target. */
enum { BATCH_BYTES = 12 * 1024 };
enum { INTRALINE_BATCH_BYTES = 8 * 1024 };

/* Rows of the arrays are worth these lengths, even where the batch then leaves that cache: any
 * rows, those that compete for a few sets of the caches, and those in memory or in other threads'
 * caches. */
enum { NEAR_ROW_BYTES = 128 };
enum { COLLIDING_ROW_BYTES = 256 };
enum { FAR_ROW_BYTES = 1024 };

/* Streamed rows have this length, however little scratch the array can spare. */
enum { STREAMED_ROW_BYTES = 384 };

/* Rows compete if they lie a multiple of this apart. */
enum { COLLIDING_PITCH = 2048 };

/* One end of the pass. */
typedef struct {
    bool has_rows, has_lines; /* its lines lie side by side; or each is contiguous, without gaps */
    bool is_real, is_far, collides;
} end;

static end describe_end(const wf_host_pass *pass, const wf_view *view, int64_t count, int width,
                        bool is_far) {
    int64_t pitch = view->stride[pass->request.pass.axis];
    bool has_rows = wf_is_contiguous_along(view, pass->lane_axis);
    bool has_lines = pitch == 1 && view->region.count[pass->lane_axis] > 1 &&
                     view->stride[pass->lane_axis] <= 2 * count;
    return (end){has_rows, has_lines, width == 1, is_far,
                 pitch * wf_pass_bytes(pass, width) % COLLIDING_PITCH == 0};
}

/* Two transpositions of whole lines, against one of the first stage's results. */
bool wf_gains_by_intraline(const wf_host_pass *pass) {
    static const double MOVING_COST = 4, SPILLING_FACTOR = 1.4;
    const wf_pass_request *request = &pass->request;
    const wf_plan_1d *lines = &pass->lines;
    int axis = request->pass.axis, lanes = pass->tile_lines;
    if (request->pass.twiddle.order > 0 || request->source_is_stacked ||
        request->pass.interleaves || request->source.stride[axis] != 1 ||
        request->target.stride[axis] != 1 || wf_is_odd_real(lines) || lines->points < 2L * lanes)
        return false;
    const wf_fourier_radices *radices = &lines->fourier->radices;
    bool is_narrow = wf_is_narrow(&request->format);
    int64_t count = request->source.region.count[pass->lane_axis];
    double across = wf_row_batch_cost(radices, is_narrow) + 2 * log2(lanes) + MOVING_COST;
    across *= (double)wf_round_up(count, lanes) / (double)count;
    if (lines->points * lanes * wf_pass_bytes(pass, 2) > WF_RESIDENT_BYTES)
        across *= SPILLING_FACTOR;
    return wf_intraline_cost(radices, lanes, is_narrow) < across;
}

static int64_t wanted_row_bytes(const wf_host_pass *pass, const end *side) {
    const wf_pass_request *request = &pass->request;
    int64_t rows = pass->lines.points;
    int64_t most = wf_max(request->panel_bytes, request->most_panel_bytes) / rows;
    int64_t bytes = wf_min(most, side->collides ? COLLIDING_ROW_BYTES : NEAR_ROW_BYTES);
    if (side->is_far || request->threads > 1) {
        bool is_streamed = request->is_nontemporal && request->has_cache_to_itself;
        bytes =
            wf_max(wf_min(most, FAR_ROW_BYTES), is_streamed ? STREAMED_ROW_BYTES : NEAR_ROW_BYTES);
    }
    return wf_max(side->has_rows ? bytes : 0, BATCH_BYTES / rows);
}

/* Batches divide each thread's share evenly. Rows come in whole cache lines. */
static void size_batches(const wf_host_pass *pass, const end *source, const end *target,
                         wf_strategy *strategy) {
    int64_t number_bytes = wf_pass_bytes(pass, 2), share = wf_lines_per_thread(pass);
    int64_t count = wf_min(share, pass->request.source.region.count[pass->lane_axis]);
    if (strategy->is_intraline) {
        int64_t copies = pass->lines.kind == WF_COMPLEX_LINES ? 1 : 2;
        strategy->batch_lines = wf_even_part(
            count, INTRALINE_BATCH_BYTES / (copies * pass->lines.points * number_bytes));
        return;
    }
    int64_t unit = pass->tile_lines;
    if (source->has_rows || target->has_rows) {
        bool is_real =
            (source->has_rows && source->is_real) || (target->has_rows && target->is_real);
        unit = WF_CACHE_LINE / wf_pass_bytes(pass, is_real ? 1 : 2);
    }
    int64_t row_bytes = wf_max(wanted_row_bytes(pass, source), wanted_row_bytes(pass, target));
    int64_t units = row_bytes / number_bytes / unit, all = wf_divide_up(count, unit);
    strategy->batch_lines = wf_even_part(all, units) * unit;
    strategy->batch_strips = wf_even_part(wf_min(wf_most_strips(pass), share / count), units / all);
}

/* Beside a plane, the cache has no room for long rows. */
wf_strategy wf_estimate_strategy(const wf_host_pass *pass) {
    const wf_pass_request *request = &pass->request;
    const wf_plan_1d *lines = &pass->lines;
    end source = describe_end(pass, &request->source, lines->from_count, lines->from_width,
                              request->source_is_far);
    end target = describe_end(pass, &request->target, lines->to_count, lines->to_width,
                              request->target_is_far || request->is_nontemporal);
    wf_strategy strategy = {pass->fourier.strategy.is_intraline, .batch_strips = 1};
    end sized = target;
    sized.is_far &= request->has_cache_to_itself;
    sized.collides &= !request->is_nontemporal;
    size_batches(pass, &source, &sized, &strategy);
    if (source.has_rows && source.is_far)
        strategy.source = WF_PREFETCHES_ROWS;
    else if (source.has_lines && request->prefetches_source)
        strategy.source = WF_PREFETCHES_LINES;
    if (pass->is_staged || request->is_nontemporal)
        return strategy;
    if (target.has_rows && target.is_far)
        strategy.target = WF_PREFETCHES_ROWS;
    else if (target.has_lines && (target.is_far || request->prefetches_target))
        strategy.target = WF_PREFETCHES_LINES;
    return strategy;
}
