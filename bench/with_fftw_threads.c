/* FFTW with measured plans on one rank, with a thread for each rank of its node. */
#include "fftw_common.h"

#include "ranks.h"

#include <fftw3.h>

static void plan_with_threads(int threads) {
    fftw_plan_with_nthreads(threads);
    fftwf_plan_with_nthreads(threads);
}

static void *make_plan(entry *self, wefft_direction direction) {
    bool forward = direction == WEFFT_FORWARD;
    wefft_side from = forward ? WEFFT_IN : WEFFT_OUT, to = forward ? WEFFT_OUT : WEFFT_IN;
    int ndim = self->problem.ndim;
    fftw_iodim64 axes[WEFFT_MAX_DIMS];
    for (int d = 0; d < ndim; d++)
        axes[d] = (fftw_iodim64){self->problem.shape[d], self->boxes[from].stride[d],
                                 self->boxes[to].stride[d]};
    void *source = self->arrays[from], *target = self->arrays[to];
    if (!has_real_input(self))
        return PLAN_WITH(self, plan_guru64_dft, ndim, axes, 0, NULL, source, target,
                         forward ? FFTW_FORWARD : FFTW_BACKWARD, PLANNER_FLAGS);
    if (forward)
        return PLAN_WITH(self, plan_guru64_dft_r2c, ndim, axes, 0, NULL, source, target,
                         PLANNER_FLAGS);
    return PLAN_WITH(self, plan_guru64_dft_c2r, ndim, axes, 0, NULL, source, target, PLANNER_FLAGS);
}

static void create(entry *self) {
    lay_out_whole_arrays(self);
    take_arrays(self, MEMORY_THREADED);
    plan_with_threads(ranks_on_node());
    self->plans[WEFFT_FORWARD] = make_plan(self, WEFFT_FORWARD);
    self->plans[WEFFT_BACKWARD] = make_plan(self, WEFFT_BACKWARD);
    plan_with_threads(1);
    finish_fftw_plans(self, ranks_on_node());
}

const contender fftw_threads_contender = {.alone = true,
                                          .is_peer = true,
                                          .create = create,
                                          .run = run_fftw_plan,
                                          .destroy = destroy_fftw_plans};
