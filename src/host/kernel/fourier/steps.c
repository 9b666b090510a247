/* The arithmetic around the stages: the r2c step, and a pass's twiddle. */
#include "host/kernel/fourier/batch.h"

WF_INLINE void r2c_rows(const fourier_batch *batch, const int32_t *row_of, scalar factor) {
    const scalar *twiddles = batch->plan->real_twiddles;
    int64_t points = batch->plan->points, vectors = batch->strips * batch->vectors;
    for (int64_t k = 1; k <= points / 2; k++) {
        vector *low = batch_row(batch, row_of[k]), *high = batch_row(batch, row_of[points - k]);
        vector re = splat(twiddles[2 * k]), im = splat(twiddles[2 * k + 1]);
        for (int64_t i = 0; i < vectors; i++) {
            vector a = low[i], b = high[i];
            r2c_numbers(&a, &b, re, im, factor);
            high[i] = b;
            low[i] = a;
        }
        account_rows(batch, 2 * vectors);
    }
}

/* A line of odd length gets its whole spectrum. Pairing two lines would halve the work, but make
 * each one's bits depend on its neighbour. */
static void mirror_rows(const fourier_batch *batch) {
    const int32_t *row_of = batch->plan->row_of_point;
    int64_t points = batch->plan->points, vectors = batch->strips * batch->vectors;
    vector *first = batch_row(batch, 0);
    for (int64_t i = 0; i < vectors; i++)
        first[i] = pair_real_parts(first[i], splat(0));
    for (int64_t k = 1; k <= points / 2; k++) {
        vector *low = batch_row(batch, row_of[k]), *high = batch_row(batch, row_of[points - k]);
        for (int64_t i = 0; i < vectors; i++)
            high[i] = low[i] * signs();
    }
}

void begin_real_batch(const fourier_batch *batch) {
    if (!batch->plan->real_twiddles) {
        mirror_rows(batch);
        return;
    }
    vector *first = batch_row(batch, 0), *last = batch_row(batch, batch->plan->points);
    for (int64_t i = 0, vectors = batch->strips * batch->vectors; i < vectors; i++)
        first[i] = fold_ends(first[i], last[i]);
    r2c_rows(batch, batch->plan->row_of_point, 1);
}

void end_real_batch(const fourier_batch *batch) {
    if (!batch->plan->real_twiddles)
        return;
    vector *first = batch_row(batch, 0), *last = batch_row(batch, batch->plan->points);
    for (int64_t i = 0, vectors = batch->strips * batch->vectors; i < vectors; i++)
        unfold_ends(&first[i], &last[i]);
    r2c_rows(batch, batch->plan->row_of_frequency, (scalar)0.5);
}

/* The last vector ends with frequency points / 2, and may overlap the one before. */
void r2c_intraline(const wf_fourier_plan *plan, wf_line_kind kind, const char *from, char *to) {
    const scalar *twiddles = plan->real_twiddles;
    int64_t points = plan->points, last = points / 2 + 1 - HALF;
    scalar factor = kind == WF_REAL_TO_COMPLEX ? (scalar)0.5 : 1;
    r2c_step_ends((scalar *)to, (const scalar *)from, points,
                  kind == WF_REAL_TO_COMPLEX ? WEFFT_FORWARD : WEFFT_BACKWARD);
    for (int64_t next = 1; next < last + HALF; next += HALF) {
        int64_t k = wf_min(next, last), opposite = (points - k - HALF + 1) * COMPLEX_BYTES;
        vector low = load(from + k * COMPLEX_BYTES), high = reverse_numbers(load(from + opposite));
        vector both = load((const char *)(twiddles + 2 * k));
        r2c_numbers(&low, &high, pair_real_parts(both, both), pair_imaginary_parts(both, both),
                    factor);
        store(to + opposite, reverse_numbers(high));
        store(to + k * COMPLEX_BYTES, low);
    }
}

/* Returns where the factor rows have the batch's first line. */
static const char *find_factors(const fourier_batch *batch) {
    const wf_panel *panel = batch->panel;
    const wf_factor_rows *factors = &panel->fourier->factors;
    const wf_panel_twiddle *twiddle = &panel->twiddle;
    int64_t first = twiddle->first + twiddle->step * batch->first_line;
    if (factors->table)
        return (const char *)factors->table + first * COMPLEX_BYTES;
    char *own = (char *)panel->tiles + panel->fourier->spare_offset;
    wf_fill_factor_rows(twiddle->tables, factors, first, twiddle->step, batch->line_count, own);
    return own;
}

void twiddle_batch(const fourier_batch *batch) {
    const wf_panel *panel = batch->panel;
    bool precedes = panel->twiddle.precedes;
    const int32_t *row_of = precedes ? batch->plan->row_of_point : batch->plan->row_of_frequency;
    int64_t count = precedes ? panel->lines->from_count : panel->lines->to_count;
    int64_t block = panel->fourier->factors.block, pitch = panel->fourier->factors.pitch;
    const char *places = find_factors(batch), *starts = places + block * pitch;
    const fourier_batch own = *batch;
    for (int64_t start = 0; start < count; start += block, starts += pitch) {
        int64_t length = wf_min(block, count - start);
        for (int64_t i = 0; i < own.vectors; i++) {
            const scalar *common = (const scalar *)starts + i * LANES;
            vector re = load_real_parts(common), im = load_real_parts(common + 1);
            const char *place = places + i * VECTOR_BYTES;
            for (int64_t k = 0; k < length; k++, place += pitch) {
                vector *value = batch_row(&own, row_of[start + k]) + i;
                *value = times(times_numbers(*value, (const scalar *)place), re, im);
            }
            account_rows(&own, length);
        }
    }
}
