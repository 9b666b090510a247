/* Casts, sums and products of runs of elements. Each is inlined for contiguous runs too, which the
 * compiler then vectorises. */
#include "host/kernel/parts.h"

typedef struct {
    int64_t count, from_step, to_step; /* steps are in scalars */
    int width;                         /* of the target's elements */
} run_shape;

WF_INLINE void cast_up(run_shape run, const float *restrict from, scalar *restrict to) {
    for (int64_t i = 0; i < run.count; i++)
        for (int part = 0; part < run.width; part++)
            to[i * run.to_step + part] = from[i * run.from_step + part];
}

WF_INLINE void cast_down(run_shape run, const scalar *restrict from, float *restrict to) {
    for (int64_t i = 0; i < run.count; i++)
        for (int part = 0; part < run.width; part++)
            to[i * run.to_step + part] = (float)from[i * run.from_step + part];
}

WF_INLINE void add_run(run_shape run, const scalar *restrict from, scalar *restrict to) {
    for (int64_t i = 0; i < run.count; i++)
        for (int part = 0; part < run.width; part++)
            to[i * run.to_step + part] += from[i * run.from_step + part];
}

WF_INLINE void scale_run(run_shape run, const scalar *restrict from, scalar *restrict to) {
    for (int64_t i = 0; i < run.count; i++)
        for (int part = 0; part < run.width; part++)
            to[i * run.to_step + part] *= from[i * run.from_step];
}

/* Through the lanes whatever the strides, so that every element sees the same operations. */
static void multiply_run(run_shape run, const scalar *from, scalar *to) {
    int64_t done = 0;
    for (; run.from_step == 2 && run.to_step == 2 && done + LANES <= run.count; done += LANES)
        store_shuffled((char *)(to + 2 * done),
                       multiply(load_shuffled((const char *)(to + 2 * done)),
                                load_shuffled((const char *)(from + 2 * done))));
    for (; done < run.count; done += LANES) {
        int64_t lanes = wf_min(LANES, run.count - done);
        complex_vector a = {splat(0), splat(0)}, b = a;
        for (int64_t lane = 0, i = done; lane < lanes; lane++, i++) {
            a.re[lane] = to[i * run.to_step];
            a.im[lane] = to[i * run.to_step + 1];
            b.re[lane] = from[i * run.from_step];
            b.im[lane] = from[i * run.from_step + 1];
        }
        a = multiply(a, b);
        for (int64_t lane = 0, i = done; lane < lanes; lane++, i++) {
            to[i * run.to_step] = a.re[lane];
            to[i * run.to_step + 1] = a.im[lane];
        }
    }
}

WF_INLINE void combine_shaped(const wf_run_pair *runs, run_shape run, const void *from, void *to) {
    if (runs->operation == WF_ADD)
        add_run(run, from, to);
    else if (runs->operation == WF_MULTIPLY)
        scale_run(run, from, to);
    else if (wf_is_single(runs->from_type))
        cast_up(run, from, to);
    else
        cast_down(run, from, to);
}

void combine_runs(const wf_run_pair *runs, const void *from, void *to) {
    int from_width = wf_is_complex(runs->from_type) ? 2 : 1;
    int width = wf_is_complex(runs->to_type) ? 2 : 1;
    run_shape run = {runs->count, runs->from_stride * from_width, runs->to_stride * width, width};
    if (runs->operation == WF_MULTIPLY && from_width == 2)
        multiply_run(run, from, to);
    else if (runs->from_stride != 1 || runs->to_stride != 1)
        combine_shaped(runs, run, from, to);
    else if (from_width == width)
        combine_shaped(runs, (run_shape){run.count * width, 1, 1, 1}, from, to);
    else
        scale_run((run_shape){run.count, 1, 2, 2}, from, to);
}
