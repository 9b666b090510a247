/* Reading and freeing schedules. */
#include "planner/schedule.h"

#include "core/error.h"
#include "core/lists.h"

#include <stdlib.h>

wf_axis_set wf_sweep_axes(const wf_sweep *sweep) {
    wf_axis_set axes = sweep->pointwise.whole;
    for (int i = 0; i < sweep->pass_count; i++)
        axes |= 1U << sweep->passes[i].axis;
    return axes;
}

static bool are_stacked(const wf_piece *pieces, int64_t count, const wf_region *whole,
                        const wf_view *model, int axis) {
    for (const wf_piece *piece = pieces; piece < pieces + count; piece++)
        for (int d = 0; d < WF_AXES; d++)
            if (d != axis && whole->count[d] > 1 &&
                (piece->view.region.count[d] != whole->count[d] ||
                 piece->view.stride[d] != model->stride[d]))
                return false;
    return true;
}

bool wf_pieces_are_stacked(const wf_sweep *sweep, int axis) {
    for (const wf_chunk *chunk = sweep->chunks; chunk < sweep->chunks + sweep->chunk_count;
         chunk++) {
        const wf_piece *first = sweep->pieces + chunk->first_piece;
        if (!are_stacked(first, chunk->piece_count, &chunk->target, &first->view, axis))
            return false;
    }
    return true;
}

bool wf_sources_are_stacked(const wf_sweep *sweep, int axis) {
    for (const wf_chunk *chunk = sweep->chunks; chunk < sweep->chunks + sweep->chunk_count; chunk++)
        if (!are_stacked(sweep->sources + chunk->first_source, chunk->source_count, &chunk->source,
                         &sweep->source, axis))
            return false;
    return true;
}

wefft_status wf_add_task(wf_schedule *schedule, const wf_task *task) {
    wf_task *tasks =
        wf_with_room(schedule->tasks, schedule->task_count, &schedule->task_room, sizeof *tasks);
    if (!tasks)
        return wf_out_of_memory("the schedule");
    schedule->tasks = tasks;
    tasks[schedule->task_count++] = *task;
    return WEFFT_OK;
}

void wf_schedule_free(wf_schedule *schedule) {
    for (int i = 0; i < schedule->step_count; i++) {
        free(schedule->steps[i].sweep.chunks);
        free(schedule->steps[i].sweep.pieces);
        free(schedule->steps[i].sweep.sources);
        free(schedule->steps[i].receives);
    }
    free(schedule->steps);
    free(schedule->tasks);
    *schedule = (wf_schedule){0};
}
