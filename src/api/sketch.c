/* Printing the schedule that a problem would have on imagined ranks. */
#include "core/room.h"
#include "core/sizes.h"
#include "planner/lifetimes.h"
#include "planner/planner.h"
#include "planner/schedule_text.h"
#include "runner/choice.h"

#include <stdlib.h>

/* What rank 0, which has the largest boxes, would do in a plan. */
typedef struct {
    wf_outline outline;
    int node_size;
    wf_planner_input input; /* owns its lists */
    wf_forecast forecast;
    wf_schedule schedules[2];
} sketch;

static void free_lists(sketch *self) {
    free((void *)self->input.direct_ranks);
    free((void *)self->input.direct_views);
    self->input.direct_ranks = NULL;
    self->input.direct_views = NULL;
}

/* The direct ranks are the first ones. Their boxes matter only where their targets are reached. */
static wefft_status follow_choice(sketch *self, const wf_choice *choice) {
    wf_planner_input *input = &self->input;
    free_lists(self);
    self->forecast =
        wf_route_outline(choice->pair, &input->traits, self->node_size, &self->outline);
    input->in_rounds = choice->in_rounds;
    input->direct_count = choice->pair.of_sort[WF_DIRECT] ? self->node_size : 0;
    wf_describe_transports(choice->pair, input);
    int view_count = input->reach == WF_REACHES_NO_TARGET ? 0 : input->direct_count;
    WF_TRY(wf_check_room((double)input->direct_count * sizeof(int) +
                             (double)view_count * sizeof(wf_view[2]),
                         "the list of an imagined node's ranks"));
    int *direct_ranks = calloc((size_t)input->direct_count + 1, sizeof *direct_ranks);
    wf_view(*views)[2] = calloc((size_t)view_count + 1, sizeof *views);
    for (int i = 0; direct_ranks && i < input->direct_count; i++)
        direct_ranks[i] = i;
    for (int i = 0; views && i < view_count; i++)
        for (int side = WEFFT_IN; side <= WEFFT_OUT; side++)
            views[i][side] = wf_outline_view(&self->outline, side, i);
    input->direct_ranks = direct_ranks;
    input->direct_views = (const wf_view(*)[2])views;
    return direct_ranks && views ? WEFFT_OK : wf_out_of_memory("a schedule");
}

static wefft_status estimate_workspace(void *self, const wf_choice *choice, int64_t *bytes) {
    WF_TRY(follow_choice(self, choice));
    return wf_estimate_workspace(&((sketch *)self)->input, bytes);
}

static wefft_status make_sketch(sketch *self, int allowed, wf_choice choice) {
    WF_TRY(wf_choose_for_memory(&self->outline, allowed, estimate_workspace, self, &choice));
    WF_TRY(follow_choice(self, &choice));
    for (int direction = 0; direction < 2; direction++)
        WF_TRY(wf_plan_schedule(&self->input, (wf_job){.direction = direction},
                                &self->schedules[direction]));
    return WEFFT_OK;
}

static int64_t buffer_bytes(const sketch *self) {
    wf_workspace_layout layout = wf_begin_layout(self->schedules);
    wf_place_buffers(&layout);
    return layout.end;
}

static wefft_status print_sketch(const sketch *self, FILE *file) {
    const wf_forecast *forecast = &self->forecast;
    const wf_problem *problem = &self->outline.problem;
    wf_print_outline(&self->outline, file);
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
            forecast->total, forecast->sweeps, forecast->messages, forecast->wire);
    return wf_finish_printing(file);
}

/* Chooses among the `allowed` transports as a plan would. */
static wefft_status print_imagined(const wf_outline *outline, const wf_traits *traits, int allowed,
                                   FILE *file) {
    const wf_options *options = &outline->options;
    int ranks = outline->layout[WEFFT_IN].ranks;
    int node_size = (int)wf_min(ranks, options->node_size ? options->node_size : ranks);
    wf_transport_pair pair = {0};
    if (outline->itinerary.stage_count > 1)
        pair = wf_imagine_transports(outline->problem.platform, allowed, node_size == ranks);
    if (pair.of_sort[WF_DIRECT] && !pair.of_sort[WF_MESSAGES] && node_size < ranks)
        return wf_fail(WEFFT_UNSUPPORTED, "the option transport leaves only one that works within "
                                          "a node, but the ranks span several nodes");
    sketch made = {*outline, node_size,
                   .input = {&made.outline, *traits,
                             .view = {wf_outline_view(outline, WEFFT_IN, 0),
                                      wf_outline_view(outline, WEFFT_OUT, 0)}}};
    wefft_status status = make_sketch(&made, allowed, (wf_choice){.pair = pair});
    if (status == WEFFT_OK)
        status = print_sketch(&made, file);
    free_lists(&made);
    wf_schedule_free(&made.schedules[WEFFT_FORWARD]);
    wf_schedule_free(&made.schedules[WEFFT_BACKWARD]);
    return status;
}

wefft_status wefft_print_schedule(const wefft_problem *problem, int ranks, FILE *file) {
    wf_outline outline;
    const wf_platform *platform = NULL;
    int allowed = 0;
    WF_TRY(wf_outline_begin(problem, NULL, &outline));
    if (ranks < 1)
        return wf_fail(WEFFT_INVALID, "the number of ranks is %d; it must be 1 or more", ranks);
    if (!file || problem->in || problem->out)
        return wf_fail(WEFFT_INVALID, "%s",
                       file ? "a schedule is printed for default boxes only" : "the file is NULL");
    WF_TRY(wf_find_platform(outline.problem.platform, &platform));
    WF_TRY(wf_list_transports(outline.problem.platform, outline.options.transport, &allowed));
    WF_TRY(wf_outline_complete(&outline, ranks, (wf_given_boxes[2]){{0}, {0}}));
    wf_traits traits = platform->traits(wf_wanted_engine(platform, &outline),
                                        (int)wf_max(1, outline.options.threads));
    return print_imagined(&outline, &traits, allowed, file);
}
