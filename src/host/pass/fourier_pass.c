/* The tables and the scratch of a pass of the Fourier kernel. */
#include "host/pass/fourier_pass.h"

#include "core/error.h"

/* Returns its bytes. Rows lie an odd number of cache lines apart. */
static int64_t lay_out_scratch(const wf_host_pass *pass, wf_fourier_pass *own) {
    const wf_plan_1d *lines = &pass->lines;
    const wf_strategy *strategy = &own->strategy;
    const wf_fourier_stage *first = lines->fourier->stages;
    int64_t number_bytes = wf_pass_bytes(pass, 2),
            rows = lines->points + (lines->points < lines->length);
    int64_t row_bytes = strategy->batch_lines * strategy->batch_strips * number_bytes;
    int64_t spare_bytes = own->factors.table ? 0 : own->factors.count * own->factors.pitch;
    if (strategy->is_intraline) {
        rows = first->span;
        row_bytes = strategy->batch_lines *
                    wf_round_up(first->radix * number_bytes, pass->tile_lines * number_bytes);
        own->spare_pitch = wf_round_up(lines->points * number_bytes, WF_CACHE_LINE) + WF_CACHE_LINE;
        spare_bytes =
            lines->kind == WF_COMPLEX_LINES ? 0 : strategy->batch_lines * own->spare_pitch;
    }
    own->pitch = row_bytes < WF_CACHE_LINE
                     ? row_bytes
                     : (wf_divide_up(row_bytes, WF_CACHE_LINE) | 1) * WF_CACHE_LINE;
    own->target_legs_offset =
        wf_round_up((rows + WF_LARGEST_PRIME_RADIX) * (int64_t)sizeof(int64_t), WF_CACHE_LINE);
    own->rows_offset = 2 * own->target_legs_offset;
    own->spare_offset = own->rows_offset + wf_round_up(rows * own->pitch, WF_CACHE_LINE);
    return own->spare_offset + spare_bytes;
}

/* A table of all lines' factors is small beside an array that has them all. The longer the
 * lines, the less it saves. */
static wefft_status make_factor_rows(wf_host_pass *pass) {
    const wf_pass_request *request = &pass->request;
    enum { LARGEST_TABLED_ORDER = 1 << 20 };
    const wf_twiddle *twiddle = &request->pass.twiddle;
    wf_fourier_pass *own = &pass->fourier;
    int64_t points = twiddle->precedes ? pass->lines.from_count : pass->lines.to_count;
    int64_t lines = twiddle->order / request->pass.length;
    bool has_all = twiddle->order <= LARGEST_TABLED_ORDER && twiddle->axis == pass->lane_axis &&
                   request->source.region.count[twiddle->axis] == lines;
    own->factors = wf_shape_factor_rows(points, has_all ? lines : own->strategy.batch_lines,
                                        request->format.single);
    return has_all ? wf_acquire_factor_table(&pass->twiddles, lines, request->format.account,
                                             &own->factors, &own->table)
                   : WEFFT_OK;
}

wefft_status wf_complete_fourier_pass(wf_host_pass *pass) {
    wf_fourier_pass *own = &pass->fourier;
    const wf_plan_1d *lines = &pass->lines;
    own->plan = lines->fourier;
    own->is_backward = pass->request.direction == WEFFT_BACKWARD;
    own->has_line_stage = own->plan->radices.count == 1 &&
                          wf_is_straight_radix(own->plan->stages->radix) &&
                          !wf_is_odd_real(lines) && !pass->request.pass.twiddle.order &&
                          !pass->request.pass.interleaves;
    if (own->strategy.is_intraline) {
        wf_fourier_recipe recipe =
            wf_fourier_recipe_of(&pass->request.pass, pass->request.direction, &lines->format);
        WF_TRY(
            wf_acquire_intraline_twiddles(&recipe, own->plan, lines->format.account, &own->table));
        own->intraline_twiddles = *(void *const *)wf_table_of(own->table);
    }
    if (pass->request.pass.twiddle.order > 0)
        WF_TRY(make_factor_rows(pass));
    pass->tiles_bytes = lay_out_scratch(pass, own);
    return WEFFT_OK;
}
