/* Global plans and schedules in words. */
#include "planner/schedule_text.h"

#include "core/error.h"
#include "core/notation.h"
#include "core/sizes.h"
#include "core/text.h"
#include "planner/problem_text.h"

#include <errno.h>
#include <inttypes.h>
#include <string.h>

/* In a grid, the last rank has the least. */
static bool has_empty_rank(const wf_layout *layout, const int64_t *shape) {
    for (int rank = layout->regions ? 0 : layout->ranks - 1; rank < layout->ranks; rank++) {
        wf_region region = wf_layout_region(layout, shape, rank);
        if (wf_region_volume(&region) == 0)
            return true;
    }
    return false;
}

static bool has_idle_ranks(const wf_global_plan *global) {
    const wf_problem *problem = &global->problem;
    int64_t shape[WF_AXES];
    memcpy(shape, problem->shape[WEFFT_IN], sizeof shape);
    wf_region whole = wf_region_whole(shape);
    for (int i = 0; i < global->decomposition.distribution_count && wf_region_volume(&whole) > 0;
         i++) {
        const wf_distribution *distribution = &global->decomposition.distributions[i];
        if (distribution->axes.count > 0 && has_empty_rank(&distribution->layout, shape))
            return true;
        for (int j = 0; j < distribution->axes.count; j++)
            shape[distribution->axes.axis[j]] =
                problem->shape[WEFFT_OUT][distribution->axes.axis[j]];
    }
    return false;
}

static void print_batch_hint(const wf_global_plan *global, FILE *file) {
    const wf_problem *problem = &global->problem;
    if (problem->batch < 2 || problem->ndim == WEFFT_MAX_DIMS || global->split.first ||
        !has_idle_ranks(global))
        return;
    (void)fprintf(file,
                  "hint: some ranks idle, since a batch is never cut among ranks; to share out the "
                  "fields, make them a first axis of kind none, with the shape %" PRId64,
                  problem->batch);
    for (int d = 0; d < problem->ndim; d++)
        (void)fprintf(file, "x%" PRId64, problem->length[d]);
    (void)fputc('\n', file);
}

void wf_print_global_plan(const wf_global_plan *global, FILE *file) {
    const wf_problem *problem = &global->problem;
    char problem_text[WF_PROBLEM_TEXT_SIZE];
    char options_text[WF_OPTIONS_TEXT_SIZE];
    wf_problem_format(problem, problem_text);
    wf_describe_options(&global->options, options_text);
    (void)fprintf(file, "wefft: %s\noptions: %s\nranks: %d\n", problem_text, options_text,
                  global->layout[WEFFT_IN].ranks);
    if (global->split.first)
        (void)fprintf(file, "four-step split: %" PRId64 "x%" PRId64 "\n", global->split.second,
                      global->split.first);
    (void)fprintf(file, "exchanges: %d\nlayouts:", global->decomposition.distribution_count - 1);
    int ndim = global->split.first ? 2 : problem->ndim;
    for (int i = 0; i < global->decomposition.distribution_count; i++) {
        const wf_layout *layout = &global->decomposition.distributions[i].layout;
        (void)fputs(i ? " -> " : " ", file);
        for (int d = 0; d < ndim && !layout->regions; d++)
            (void)fprintf(file, "%s%d", d ? "x" : "", layout->grid.parts[wf_listed_entry(d, ndim)]);
        (void)fputs(layout->regions ? "given boxes" : "", file);
    }
    (void)fputc('\n', file);
    print_batch_hint(global, file);
}

void wf_print_heading(const wf_schedule *schedule, const char *name, int rank, FILE *file) {
    (void)fprintf(file, "%s, on rank %d", name, rank);
    if (schedule->groups > 1)
        (void)fprintf(file, ", for each of %" PRId64 " groups of fields", schedule->groups);
    if (schedule->groups > 1 && schedule->batch % schedule->fields && schedule->task_count > 1)
        (void)fprintf(file, ", of which the last takes the steps from %d on",
                      schedule->tasks[schedule->task_count - 1].first_step + 1);
    (void)fputs(":\n", file);
}

static void print_exchange(const wf_sweep *sweep, FILE *file) {
    int64_t pieces[3] = {0};
    double bytes[3] = {0};
    for (int64_t i = 0; i < sweep->piece_count; i++) {
        const wf_piece *piece = &sweep->pieces[i];
        wf_route route = wf_is_message(piece->route) ? WF_ROUTE_MESSAGE : piece->route;
        pieces[route]++;
        bytes[route] +=
            (double)(wf_region_volume(&piece->view.region) * wf_element_bytes(sweep->target_type));
    }
    double read = 0;
    for (int64_t i = 0; i < sweep->source_count; i++)
        if (sweep->sources[i].route == WF_ROUTE_DIRECT)
            read += (double)(wf_region_volume(&sweep->sources[i].view.region) *
                             wf_element_bytes(sweep->source_type));
    (void)fprintf(file, "     exchange: keeps %s", wf_format_bytes(bytes[WF_ROUTE_OWN]).text);
    if (read > 0)
        (void)fprintf(file, ", reads %s from peers' memory", wf_format_bytes(read).text);
    if (pieces[WF_ROUTE_DIRECT] > 0)
        (void)fprintf(file, ", stores %s into peers' memory",
                      wf_format_bytes(bytes[WF_ROUTE_DIRECT]).text);
    if (pieces[WF_ROUTE_MESSAGE] > 0)
        (void)fprintf(file, ", sends %s (messages: %" PRId64 ", chunks: %d)",
                      wf_format_bytes(bytes[WF_ROUTE_MESSAGE]).text, pieces[WF_ROUTE_MESSAGE],
                      sweep->chunk_count);
    (void)fputc('\n', file);
}

static void print_work(const wf_sweep *sweep, int ndim, FILE *file) {
    static const char *const flows[] = {"copy", "gather", "gather and add"};
    const wf_pointwise *pointwise = &sweep->pointwise;
    const char *name = pointwise->op ? "operator" : "product";
    if (sweep->hermitian.first)
        (void)fputs(sweep->direction == WEFFT_FORWARD ? "rows to half spectrum"
                                                      : "half spectrum to rows",
                    file);
    else if (sweep->pass_count == 0)
        (void)fputs(pointwise->happens ? name : flows[sweep->flow], file);
    for (int i = 0; i < sweep->pass_count; i++) {
        const wf_pass *pass = &sweep->passes[i];
        bool is_past_pointwise = pointwise->happens && i >= pointwise->passes_before;
        wefft_kind kind = wf_pass_is_r2c(pass) ? WEFFT_RFFT : WEFFT_FFT;
        if (is_past_pointwise && i == pointwise->passes_before)
            (void)fprintf(file, ", %s", name);
        (void)fprintf(file, "%s%s%s along axis %d", i ? ", " : "",
                      (sweep->direction == WEFFT_BACKWARD) != is_past_pointwise ? "i" : "",
                      wf_kind_name(pass->r2r_kind ? pass->r2r_kind : kind),
                      wf_axis_number(pass->axis, ndim));
        (void)fputs(pass->twiddle.order ? " with a twiddle" : "", file);
    }
}

static int64_t count_runs(const wf_schedule *schedule, int index) {
    int64_t runs = 0;
    for (const wf_task *task = schedule->tasks; task < schedule->tasks + schedule->task_count;
         task++)
        runs += index >= task->first_step && index < task->first_step + task->step_count;
    return runs;
}

void wf_print_step(const wf_schedule *schedule, int index, int ndim, FILE *file) {
    const wf_step *step = &schedule->steps[index];
    const wf_sweep *sweep = &step->sweep;
    char region[WF_REGION_TEXT_SIZE];
    const wf_region *source = &sweep->source.region;
    if (ndim == 1 && source->start[1] + source->count[1] > 1)
        ndim = 2; /* of a split line's matrix */
    (void)fprintf(file, "  %d. %s: ", index + 1,
                  wf_region_format(&sweep->source.region, ndim, region));
    print_work(sweep, ndim, file);
    if (count_runs(schedule, index) > 1)
        (void)fprintf(file, ", in %" PRId64 " rounds", count_runs(schedule, index));
    int64_t elements = sweep->pass_count ? wf_region_volume(&sweep->source.region) : 0;
    for (int64_t i = 0; i < sweep->piece_count && sweep->pass_count == 0; i++)
        elements += wf_region_volume(&sweep->pieces[i].view.region);
    (void)fprintf(file, "\n     reads %s, imbalance %.2f\n",
                  wf_format_bytes((double)(elements * wf_element_bytes(sweep->source_type))).text,
                  step->imbalance);
    if (step->is_exchange)
        print_exchange(sweep, file);
    if (step->is_deferred)
        (void)fprintf(file, "     overlaps the exchanges (chunks: %d)\n", sweep->chunk_count);
}

void wf_print_memory(const wf_problem *problem, const wf_view view[2], double workspace_bytes,
                     FILE *file) {
    double bytes[2];
    for (int side = WEFFT_IN; side <= WEFFT_OUT; side++)
        bytes[side] = (double)(wf_view_span(&view[side]) * wf_element_bytes(problem->type[side]));
    (void)fprintf(file, "memory: input %s, output %s, workspace %s",
                  wf_format_bytes(bytes[WEFFT_IN]).text, wf_format_bytes(bytes[WEFFT_OUT]).text,
                  wf_format_bytes(workspace_bytes).text);
}

wefft_status wf_finish_printing(FILE *file) {
    if (fflush(file) != 0 || ferror(file))
        return wf_fail(WEFFT_FAILED, "cannot write the report: %s", strerror(errno));
    return WEFFT_OK;
}
