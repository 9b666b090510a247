/* The only stage of short contiguous lines, which it transposes in its registers. */
#include "host/kernel/fourier/loops.h"

#include "host/kernel/fourier/butterflies.h"
#include "host/kernel/fourier/transposing.h"

/* A backward butterfly is a forward one with its legs reversed. */
WF_INLINE void take_lines(const line_group *lines, int radix, bool is_backward, vector *x) {
    WF_UNROLL_LEGS
    for (int64_t next = 0; next < radix; next += QUARTER) {
        int64_t first = wf_min(next, radix - QUARTER);
        vector run[QUARTER];
        load_run(lines, 2 * first, 0, run);
        WF_UNROLL_LEGS
        for (int64_t q = next; q < first + QUARTER; q++)
            x[is_backward && q > 0 ? radix - q : q] = run[q - first];
    }
}

WF_INLINE void give_lines(const line_group *lines, int radix, const vector *x) {
    WF_UNROLL_LEGS
    for (int64_t next = 0; next < radix; next += QUARTER) {
        int64_t first = wf_min(next, radix - QUARTER);
        vector run[QUARTER];
        WF_UNROLL_LEGS
        for (int i = 0; i < QUARTER; i++)
            run[i] = x[first + i];
        store_run(lines, 2 * first, 0, run);
    }
}

WF_INLINE void run_butterfly(const line_loop *loop, const line_group *from, const line_group *to,
                             char *column, int radix, const radix_roots *roots) {
    vector x[WF_LARGEST_STRAIGHT_RADIX];
    if (!loop->from.first) {
        WF_UNROLL_LEGS
        for (int q = 0; q < radix; q++)
            x[q] = load(column + loop->stage->from.legs[q]);
    } else if (loop->is_backward) {
        take_lines(from, radix, true, x);
    } else {
        take_lines(from, radix, false, x);
    }
    butterfly(x, radix, roots);
    if (loop->stage->scale != 1) {
        WF_UNROLL_LEGS
        for (int q = 0; q < radix; q++)
            x[q] *= splat(loop->stage->scale);
    }
    if (loop->to.first) {
        give_lines(to, radix, x);
        return;
    }
    WF_UNROLL_LEGS
    for (int q = 0; q < radix; q++)
        store(column + loop->stage->from.legs[q], x[q]);
}

WF_INLINE void run_lines(const line_loop *loop, int radix) {
    radix_roots roots;
    load_roots(loop->stage->roots, radix, &roots);
    line_group from = {0}, to = {0};
    char *column = loop->rows;
    for (int64_t done = 0; done < loop->line_count; done += HALF, column += VECTOR_BYTES) {
        if (loop->from.first)
            find_group(&loop->from, done, loop->line_count, &from);
        if (loop->to.first)
            find_group(&loop->to, done, loop->line_count, &to);
        if (loop->stage->ahead)
            look_ahead(loop->stage->ahead, LINE_STAGE_WEIGHT * radix);
        if (loop->stage->traffic)
            account(loop->stage->traffic, (int64_t)LINE_STAGE_WEIGHT * radix);
        run_butterfly(loop, &from, &to, column, radix, &roots);
    }
}

#define RADIX(n)                                                                                   \
    static void radix_##n(const line_loop *loop) {                                                 \
        if ((n) >= QUARTER && ((n) <= WF_LARGEST_LEADING_RADIX || !IS_NARROW))                     \
            run_lines(loop, n);                                                                    \
    }
WF_FOR_EACH_FOURIER_RADIX(RADIX)

void run_line_loop(const line_loop *loop) {
#define ENTRY(n) [n] = radix_##n,
    static void (*const loops[])(const line_loop *) = {WF_FOR_EACH_FOURIER_RADIX(ENTRY)};
    loops[loop->stage->radix](loop);
}
