/* The first stage of an intraline transform, compiled for each radix. */
#include "host/kernel/fourier/loops.h"

#include "host/kernel/fourier/butterflies.h"

/* HALF neighbouring butterflies of one line. Spare lanes repeat the last result. */
WF_INLINE void run_group(const char *from, const int64_t *legs, const scalar *twiddles, char *to,
                         const int64_t *rows, int radix, const radix_roots *roots) {
    vector x[WF_LARGEST_STRAIGHT_RADIX];
    WF_UNROLL_LEGS
    for (int q = 0; q < radix; q++)
        x[q] = load(from + legs[q]);
    butterfly(x, radix, roots);
    WF_UNROLL_LEGS
    for (int64_t q = 1; q < radix; q++)
        x[q] = times_numbers(x[q], twiddles + (q - 1) * LANES);
    WF_UNROLL_LEGS
    for (int64_t first = 0; first < radix; first += HALF) {
        vector square[HALF];
        WF_UNROLL_LEGS
        for (int lane = 0; lane < HALF; lane++)
            square[lane] = x[wf_min(first + lane, radix - 1)];
        transpose_numbers(square);
        WF_UNROLL_LEGS
        for (int lane = 0; lane < HALF; lane++)
            store(to + rows[lane] + first * COMPLEX_BYTES, square[lane]);
    }
}

WF_INLINE void run_groups(const intraline_loop *loop, int radix) {
    const wf_fourier_plan *plan = loop->plan;
    int64_t span = plan->stages->span, legs[WF_LARGEST_STRAIGHT_RADIX];
    radix_roots roots;
    load_roots(plan->stages->roots, radix, &roots);
    WF_UNROLL_LEGS
    for (int q = 0; q < radix; q++)
        legs[q] = plan->source[q * span] * (int64_t)COMPLEX_BYTES;
    for (int64_t line = 0; line < loop->line_count; line++) {
        const char *from = loop->from + line * loop->line_stride;
        char *to = loop->rows + line * wf_divide_up(radix, HALF) * VECTOR_BYTES;
        const scalar *twiddles = loop->twiddles;
        for (int64_t group = 0; group < span; group += HALF, twiddles += (radix - 1L) * LANES) {
            int64_t first = wf_min(group, span - HALF), rows[HALF];
            WF_UNROLL_LEGS
            for (int lane = 0; lane < HALF; lane++)
                rows[lane] = plan->row_of_point[first + lane] * loop->pitch;
            const int64_t *table = legs;
            WF_FORGET(table);
            run_group(from + first * COMPLEX_BYTES, table, twiddles, to, rows, radix, &roots);
            look_ahead(loop->ahead, radix);
            if (loop->traffic)
                account(loop->traffic, radix);
        }
    }
}

#define RADIX(n)                                                                                   \
    static void radix_##n(const intraline_loop *loop) {                                            \
        if ((n) > 1 && (n) <= WF_LARGEST_LEADING_RADIX)                                            \
            run_groups(loop, n);                                                                   \
    }
WF_FOR_EACH_FOURIER_RADIX(RADIX)

void run_intraline_loop(const intraline_loop *loop) {
#define ENTRY(n) [n] = radix_##n,
    static void (*const loops[])(const intraline_loop *) = {WF_FOR_EACH_FOURIER_RADIX(ENTRY)};
    loops[loop->plan->stages->radix](loop);
}
