/* Printing the schedule that a problem would have on imagined ranks. */
#include "core/sizes.h"
#include "planner/lifetimes.h"
#include "planner/planner.h"
#include "planner/schedule_text.h"
#include "runner/choice.h"
#include "runner/runners.h"

#include <stdlib.h>

/* What rank 0, which has the largest boxes, would do in a plan. */
typedef struct {
    wf_instance instance;
    wf_planner_input input; /* owns its views */
    wf_prediction prediction;
    wf_schedule schedules[2];
} dry_run;

static wefft_status make_dry_run(const wf_global_plan *begun, int ranks, dry_run *self) {
    wf_instance *instance = &self->instance;
    wf_transport_pair pair;
    WF_TRY(wf_instance_open_dry(begun, ranks, instance, &pair));
    wf_traits traits = wf_instance_traits(instance);
    self->prediction =
        wf_route_global_plan(pair, &traits, instance->team.run_size, &instance->global);
    WF_TRY(wf_describe_rank(instance, pair, &self->input));
    for (int direction = 0; direction < 2; direction++)
        WF_TRY(wf_plan_schedule(&self->input, (wf_job){.direction = direction},
                                &self->schedules[direction]));
    return WEFFT_OK;
}

static int64_t buffer_bytes(const dry_run *self) {
    wf_workspace_layout layout = wf_begin_layout(self->schedules);
    wf_place_buffers(&layout);
    return layout.end;
}

static wefft_status print_dry_run(const dry_run *self, FILE *file) {
    const wf_prediction *prediction = &self->prediction;
    const wf_problem *problem = &self->instance.global.problem;
    wf_print_global_plan(&self->instance.global, file);
    for (int direction = WEFFT_FORWARD; direction <= WEFFT_BACKWARD; direction++) {
        const wf_schedule *schedule = &self->schedules[direction];
        wf_print_heading(schedule, direction == WEFFT_FORWARD ? "forward" : "backward", 0, file);
        for (int i = 0; i < schedule->step_count; i++)
            wf_print_step(schedule, i, problem->ndim, file);
    }
    wf_print_memory(problem, self->input.view, (double)buffer_bytes(self), file);
    (void)fputs(" and the sweeps' scratch\n", file);
    if (problem->platform == WEFFT_HOST)
        (void)fprintf(
            file,
            "cost model, each way: %.4g s, from sweeps %.4g s, messages %.4g s, wire %.4g s\n",
            prediction->total, prediction->sweeps, prediction->messages, prediction->wire);
    return wf_finish_printing(file);
}

wefft_status wefft_print_schedule(const wefft_problem *problem, int ranks, FILE *file) {
    wf_global_plan global;
    WF_TRY(wf_global_plan_begin(problem, NULL, &global));
    if (ranks < 1)
        return wf_fail(WEFFT_INVALID, "the number of ranks is %d; it must be 1 or more", ranks);
    if (!file || problem->in || problem->out)
        return wf_fail(WEFFT_INVALID, "%s",
                       file ? "a schedule is printed for default boxes only" : "the file is NULL");
    dry_run made = {0};
    wefft_status status = make_dry_run(&global, ranks, &made);
    if (status == WEFFT_OK)
        status = print_dry_run(&made, file);
    free((void *)made.input.direct_views);
    wf_schedule_free(&made.schedules[WEFFT_FORWARD]);
    wf_schedule_free(&made.schedules[WEFFT_BACKWARD]);
    wf_instance_close(&made.instance);
    return status;
}
