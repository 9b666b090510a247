/* The report of a plan: its steps on this rank, their times, and its memory. */
#include "api/plan.h"

#include "core/sizes.h"
#include "planner/schedule_text.h"

static void print_time(const wf_stopwatch *watch, const wf_schedule *schedule,
                       wefft_direction direction, int index, FILE *file) {
    wf_step_time time;
    if (!watch->is_complete[direction] ||
        wf_stopwatch_read(watch, schedule, direction, index, &time) != WEFFT_OK)
        return;
    (void)fprintf(file, "     time %.3f ms", 1e3 * time.total);
    if (schedule->steps[index].is_exchange)
        (void)fprintf(file, ", of which waiting for peers %.3f ms", 1e3 * time.waiting);
    (void)fputc('\n', file);
}

/* `index` is that of one of the runner's schedules. */
static void print_steps(const wf_instance *instance, const wf_runner *runner, int index,
                        const char *name, FILE *file) {
    const wf_schedule *schedule = &runner->schedules[index];
    wf_print_heading(schedule, name, instance->team.rank, file);
    for (int i = 0; i < schedule->step_count; i++) {
        wf_print_step(schedule, i, instance->global.problem.ndim, file);
        print_time(&runner->stopwatch, schedule, index, i, file);
    }
}

static void print_runners(const wf_instance *instance, FILE *file) {
    static const char *const names[] = {"forward",  "backward", "convolve",
                                        "modulate", "apply",    "convolve with a callback"};
    for (int direction = WEFFT_FORWARD; direction <= WEFFT_BACKWARD; direction++)
        print_steps(instance, &instance->runner, direction, names[direction], file);
    for (int i = 0; i < WF_PRODUCTS; i++)
        if (instance->products[i])
            print_steps(instance, instance->products[i], 0,
                        names[wf_min(WF_CONVOLVES + i, WF_CALLS_BACK)], file);
}

static void print_strategies(const wf_instance *instance, FILE *file) {
    const wf_runner *runner = &instance->runner;
    for (int direction = WEFFT_FORWARD; direction <= WEFFT_BACKWARD; direction++)
        for (int i = 0; i < runner->schedules[direction].step_count; i++) {
            if (!runner->compiled[direction][i])
                continue;
            (void)fprintf(file, "strategy of %s step %d: ",
                          direction == WEFFT_FORWARD ? "forward" : "backward", i + 1);
            instance->platform->print_sweep(runner->compiled[direction][i], file);
        }
}

wefft_status wefft_plan_report(const wefft_plan *plan, FILE *file) {
    WF_REQUIRE_PLAN(plan);
    if (!file)
        return wf_fail(WEFFT_INVALID, "the file is NULL");
    const wf_instance *instance = &plan->instance;
    wf_print_global_plan(&instance->global, file);
    char op[64] = "";
    wf_append_operator(op, sizeof op, &plan->request.op);
    if (instance->op)
        (void)fprintf(file, "operator: %s\n", op);
    wf_enter(plan);
    print_runners(instance, file);
    wf_leave(plan);
    wf_print_memory(&instance->global.problem, instance->view,
                    (double)wefft_plan_workspace_bytes(plan), file);
    (void)fprintf(file, "\nplanning: %.3g s, of which page faults %.3g s\n", plan->setup_time.total,
                  plan->setup_time.paging);
    if (instance->platform->print_sweep)
        print_strategies(instance, file);
    return wf_finish_printing(file);
}
