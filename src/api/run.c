/* Running a plan, once its arrays have been checked. */
#include "api/arrays.h"
#include "api/workspace.h"
#include "core/fork_locks.h"
#include "core/notation.h"

/* A plan has one workspace, and so one run at a time. The other ranks are not told of a second,
 * since this rank's messages belong to the first. A forked child ignores its parent's claim. */
static wefft_status claim(wefft_plan *plan) {
    unsigned mine = wf_fork_generation();
    if (!plan || atomic_exchange(&plan->claim, mine) != mine)
        return WEFFT_OK;
    wf_take_refusal();
    return wf_fail(WEFFT_BUSY, "the plan is running already, on another thread or around this "
                               "callback; give each a plan of its own");
}

static wefft_status release(wefft_plan *plan, wefft_status status) {
    if (plan)
        atomic_store_explicit(&plan->claim, 0, memory_order_release);
    return status;
}

static wefft_status check_idle(const wefft_plan *plan) {
    WF_REQUIRE_IDLE(plan);
    return WEFFT_OK;
}

/* Fails a blocking run that this rank has refused or is too busy for, on all ranks. */
static wefft_status open_run(const wefft_plan *plan, int call) {
    wefft_status status = wf_take_refusal();
    WF_TRY(wf_check_plan(plan, call, "run"));
    if (status == WEFFT_OK)
        status = check_idle(plan);
    return status == WEFFT_OK ? WEFFT_OK : wf_open_call(plan, call, status);
}

/* Whether this rank can take part in the run. */
static wefft_status admit(wefft_plan *plan, wefft_direction direction, const void *from,
                          const void *to) {
    if (direction != WEFFT_FORWARD && direction != WEFFT_BACKWARD)
        return wf_fail(WEFFT_INVALID, "the direction is %d, which is no wefft_direction",
                       (int)direction);
    wf_enter(plan);
    wefft_status status = wf_claim_workspace(plan);
    if (status == WEFFT_OK)
        status = wf_check_arrays(plan, direction, from, to);
    wf_leave(plan);
    return status;
}

static wefft_status start(wefft_plan *plan, wefft_direction direction, const void *from, void *to) {
    int call = direction == WEFFT_BACKWARD ? WF_RUNS_BACKWARD : WF_RUNS_FORWARD;
    wefft_status status = wf_take_refusal();
    WF_TRY(wf_check_plan(plan, call, "run"));
    if (check_idle(plan) != WEFFT_OK) {
        wf_progress_post_call(&plan->request.team, call, WEFFT_BUSY);
        return WEFFT_BUSY;
    }
    if (status == WEFFT_OK)
        status = admit(plan, direction, from, to);
    wf_run_begin(&plan->instance.runner, &(wf_run_request){call, from, to, status, false});
    wf_progress_begin(&plan->pending, &plan->instance.runner,
                      status == WEFFT_OK ? wf_accesses_of(plan, direction, from, to)
                                         : (wf_accesses){0});
    return WEFFT_OK;
}

wefft_status wefft_start(wefft_plan *plan, wefft_direction direction, const void *from, void *to) {
    WF_TRY(claim(plan));
    return release(plan, start(plan, direction, from, to));
}

static wefft_status check_pending_run(const wefft_plan *plan) {
    WF_REQUIRE_PLAN(plan);
    return plan->pending.runner ? wf_check_mpi(plan, "end a run") : WEFFT_OK;
}

wefft_status wefft_test(wefft_plan *plan, bool *done) {
    if (!done)
        return wf_fail(WEFFT_INVALID, "the pointer `done` is NULL");
    *done = true;
    WF_TRY(check_pending_run(plan));
    if (!wf_team_is_local(&plan->request.team) && wf_mpi_is_alive())
        wf_progress_advance();
    if (!plan->pending.runner)
        return WEFFT_OK;
    *done = plan->pending.is_over;
    return *done ? wf_progress_end(&plan->pending) : WEFFT_OK;
}

wefft_status wefft_wait(wefft_plan *plan) {
    bool is_done = false;
    WF_TRY(wefft_test(plan, &is_done));
    if (is_done)
        return WEFFT_OK;
    for (int polls = 0; !plan->pending.is_over; wf_idle(&polls))
        wf_progress_advance();
    return wf_progress_end(&plan->pending);
}

static wefft_status run(wefft_plan *plan, wefft_direction direction, const void *from, void *to) {
    WF_TRY(open_run(plan, (int)direction));
    return wf_instance_run(&plan->instance, direction, from, to, admit(plan, direction, from, to));
}

wefft_status wefft_forward(wefft_plan *plan, const void *in, void *out) {
    WF_TRY(claim(plan));
    return release(plan, run(plan, WEFFT_FORWARD, in, out));
}

wefft_status wefft_backward(wefft_plan *plan, const void *spectrum, void *result) {
    WF_TRY(claim(plan));
    return release(plan, run(plan, WEFFT_BACKWARD, spectrum, result));
}

static wefft_status run_product(wefft_plan *plan, int call,
                                wf_pointwise_arguments pointwise_arguments, const void *from,
                                void *to, wefft_status status) {
    if (plan->request.problem.halo.is_wanted)
        status = wf_fail(WEFFT_INVALID, "a halo's plan only runs forward and backward");
    wf_enter(plan);
    if (status == WEFFT_OK)
        status = wf_claim_workspace(plan);
    if (status == WEFFT_OK)
        status = wf_check_product(plan, wf_job_of_product(&plan->instance, call), from,
                                  &pointwise_arguments, to);
    wf_leave(plan);
    return wf_instance_run_product(&plan->instance, call, &pointwise_arguments, from, to, status);
}

static wefft_status multiply(wefft_plan *plan, int call, const void *from, const void *factor,
                             wefft_type factor_type, const int64_t *strides, void *to) {
    WF_TRY(open_run(plan, call));
    wf_view view = plan->instance.view[call == WF_MODULATES ? WEFFT_IN : WEFFT_OUT];
    view.stride[WF_BATCH_AXIS] = 0;
    for (int d = 0; strides && d < plan->request.problem.ndim; d++)
        view.stride[d] = strides[d];
    return run_product(plan, call, (wf_pointwise_arguments){factor, view, .type = factor_type},
                       from, to, WEFFT_OK);
}

wefft_status wefft_convolve_strided(wefft_plan *plan, const void *from, const void *factor,
                                    wefft_type factor_type, const int64_t *strides, void *to) {
    WF_TRY(claim(plan));
    return release(plan, multiply(plan, WF_CONVOLVES, from, factor, factor_type, strides, to));
}

wefft_status wefft_modulate_strided(wefft_plan *plan, const void *from, const void *factor,
                                    wefft_type factor_type, const int64_t *strides, void *to) {
    WF_TRY(claim(plan));
    return release(plan, multiply(plan, WF_MODULATES, from, factor, factor_type, strides, to));
}

wefft_status wefft_convolve(wefft_plan *plan, const void *from, const void *factor,
                            wefft_type factor_type, void *to) {
    return wefft_convolve_strided(plan, from, factor, factor_type, NULL, to);
}

wefft_status wefft_modulate(wefft_plan *plan, const void *from, const void *factor,
                            wefft_type factor_type, void *to) {
    return wefft_modulate_strided(plan, from, factor, factor_type, NULL, to);
}

static wefft_status apply(wefft_plan *plan, const void *from, void *to, void *context) {
    WF_TRY(open_run(plan, WF_APPLIES));
    wefft_status status = plan->instance.op
                              ? WEFFT_OK
                              : wf_fail(WEFFT_INVALID, "the plan has no operator; make it with "
                                                       "wefft_operator_create");
    return run_product(plan, WF_APPLIES, (wf_pointwise_arguments){.context = context}, from, to,
                       status);
}

wefft_status wefft_apply(wefft_plan *plan, const void *from, void *to, void *context) {
    WF_TRY(claim(plan));
    return release(plan, apply(plan, from, to, context));
}

static wefft_status check_callback(const wf_global_plan *global, int axis,
                                   wefft_callback *callback) {
    const wf_problem *problem = &global->problem;
    if (problem->platform != WEFFT_HOST)
        return wf_fail(WEFFT_UNSUPPORTED, "a callback runs only on the host platform");
    if (!callback)
        return wf_fail(WEFFT_INVALID, "the callback is NULL");
    if (axis < -1 || axis >= problem->ndim)
        return wf_fail(WEFFT_INVALID, "there is no axis %d; the plan has %d",
                       wf_axis_number(axis, problem->ndim), problem->ndim);
    if (axis >= 0 && !wf_output_holds_whole(global, axis))
        return wf_fail(
            WEFFT_INVALID,
            "the callback wants whole lines along axis %d, but the output's boxes cut it; "
            "give the problem output boxes that do not",
            wf_axis_number(axis, problem->ndim));
    return WEFFT_OK;
}

static wefft_status call_back(wefft_plan *plan, const void *from, int axis,
                              wefft_callback *callback, void *context, void *to) {
    WF_TRY(open_run(plan, WF_CALLS_BACK));
    wefft_status status = check_callback(&plan->instance.global, axis, callback);
    return run_product(plan, wf_callback_call(status == WEFFT_OK ? axis : -1),
                       (wf_pointwise_arguments){.callback = callback, .context = context}, from, to,
                       status);
}

wefft_status wefft_convolve_with(wefft_plan *plan, const void *from, int axis,
                                 wefft_callback *callback, void *context, void *to) {
    WF_TRY(claim(plan));
    return release(plan, call_back(plan, from, axis, callback, context, to));
}

wefft_status wefft_plan_set_stream(wefft_plan *plan, void *stream) {
    WF_REQUIRE_PLAN(plan);
    WF_REQUIRE_IDLE(plan);
    wf_enter(plan);
    wefft_status status = plan->instance.platform->set_stream(plan->instance.context, stream);
    wf_leave(plan);
    return status;
}

wefft_status wefft_synchronize(wefft_plan *plan) {
    WF_REQUIRE_PLAN(plan);
    WF_REQUIRE_IDLE(plan);
    wf_enter(plan);
    wefft_status status = plan->instance.platform->synchronize(plan->instance.context);
    wf_leave(plan);
    return status;
}
