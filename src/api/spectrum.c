/* Questions about spectra: wavenumbers, weights and fast lengths. */
#include "api/plan.h"

#include "core/notation.h"
#include "core/sizes.h"

#include <math.h>

static wefft_status check_axis(const wefft_plan *plan, int axis, const double *values) {
    WF_REQUIRE_PLAN(plan);
    const wf_problem *problem = &plan->request.problem;
    if (problem->halo.is_wanted)
        return wf_fail(WEFFT_INVALID, "a halo's plan has no spectrum");
    if (axis < 0 || axis >= problem->ndim)
        return wf_fail(WEFFT_INVALID, "there is no axis %d; the plan has %d",
                       wf_axis_number(axis, problem->ndim), problem->ndim);
    if (!values && plan->instance.view[WEFFT_OUT].region.count[axis] > 0)
        return wf_fail(WEFFT_INVALID, "the array that is to receive the values is NULL");
    return WEFFT_OK;
}

/* The half waves of an index's basis function in the given length. */
static double half_waves(const wf_problem *problem, int axis, int64_t index) {
    switch (problem->kind[axis]) {
    case WEFFT_FFT:
    case WEFFT_DHT:
        if (2 * index >= problem->shape[WEFFT_OUT][axis])
            index -= problem->shape[WEFFT_OUT][axis];
        return 2 * (double)index;
    case WEFFT_RFFT:
        return 2 * (double)index;
    case WEFFT_NONE:
        return 0;
    case WEFFT_DCT1:
    case WEFFT_DCT2:
        return (double)index;
    case WEFFT_DST1:
    case WEFFT_DST2:
        return (double)index + 1;
    default:
        return (double)index + 0.5;
    }
}

wefft_status wefft_plan_wavenumbers(const wefft_plan *plan, int axis, double length,
                                    double *wavenumbers) {
    WF_TRY(check_axis(plan, axis, wavenumbers));
    if (!(length > 0) || isinf(length))
        return wf_fail(WEFFT_INVALID, "the length of axis %d is %g; it must be above zero",
                       wf_axis_number(axis, plan->request.problem.ndim), length);
    const wf_region *mine = &plan->instance.view[WEFFT_OUT].region;
    for (int64_t i = 0; i < mine->count[axis]; i++)
        wavenumbers[i] =
            M_PI / length * half_waves(&plan->request.problem, axis, mine->start[axis] + i);
    return WEFFT_OK;
}

wefft_status wefft_plan_odd_wavenumbers(const wefft_plan *plan, int axis, double length,
                                        double *wavenumbers) {
    WF_TRY(wefft_plan_wavenumbers(plan, axis, length, wavenumbers));
    const wf_problem *problem = &plan->request.problem;
    const wf_region *mine = &plan->instance.view[WEFFT_OUT].region;
    int64_t modes = problem->modes[axis] ? problem->modes[axis] : problem->length[axis];
    int64_t nyquist = modes / 2 - mine->start[axis];
    wefft_kind kind = problem->kind[axis];
    bool is_periodic = kind == WEFFT_FFT || kind == WEFFT_RFFT || kind == WEFFT_DHT;
    if (is_periodic && modes % 2 == 0 && nyquist >= 0 && nyquist < mine->count[axis])
        wavenumbers[nyquist] = 0;
    return WEFFT_OK;
}

wefft_status wefft_plan_weights(const wefft_plan *plan, int axis, double *weights) {
    WF_TRY(check_axis(plan, axis, weights));
    const wf_problem *problem = &plan->request.problem;
    const wf_region *mine = &plan->instance.view[WEFFT_OUT].region;
    for (int64_t i = 0; i < mine->count[axis]; i++) {
        int64_t index = mine->start[axis] + i;
        weights[i] =
            axis == problem->r2c_axis && index > 0 && 2 * index < problem->length[axis] ? 2 : 1;
    }
    return WEFFT_OK;
}

static int64_t least_smooth(int64_t least) {
    int64_t best = INT64_MAX;
    for (int64_t sevens = 1; sevens < 2 * least; sevens *= 7)
        for (int64_t fives = sevens; fives < 2 * least; fives *= 5)
            for (int64_t odd = fives; odd < 2 * least; odd *= 3) {
                int64_t candidate = odd;
                while (candidate < least)
                    candidate *= 2;
                best = wf_min(best, candidate);
            }
    return best;
}

/* The complex transform behind the kind should have no prime factor above 7. It has half the length
 * of an even real line, and one point fewer or more than a line of kind I. */
int64_t wefft_next_fast_size(int64_t least, wefft_kind kind) {
    if (least > WF_MAX_ELEMENTS / 2 || (int)kind < 0 || kind > WEFFT_DHT)
        return 0;
    least = wf_max(1, least);
    if (kind == WEFFT_DCT1)
        return least_smooth(wf_max(1, least - 1)) + 1;
    if (kind == WEFFT_DST1)
        return least_smooth(least + 1) - 1;
    if (kind == WEFFT_NONE || (least == 1))
        return least;
    return kind >= WEFFT_RFFT ? 2 * least_smooth(wf_divide_up(least, 2)) : least_smooth(least);
}
