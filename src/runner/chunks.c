/* Finding the memory of a chunk, and handing it to the platform. */
#include "runner/chunks.h"

#include "core/text.h"

void wf_run_note(wf_run *run, wefft_status status) {
    if (status == WEFFT_OK || run->status != WEFFT_OK)
        return;
    run->status = status;
    run->message[0] = '\0';
    wf_append(run->message, sizeof run->message, "%s", wefft_error_message());
}

static char *scratch_area(const wf_runner *runner, char *target, int step) {
    int64_t offset = runner->scratch_offset[runner->run.direction][step];
    if (offset == WF_IN_USERS_TARGET)
        return target + -(uintptr_t)target % WF_SCRATCH_ALIGNMENT;
    return runner->setup.workspace + offset;
}

static wefft_status find_piece(const wf_runner *runner, char *const *buffers, const wf_piece *piece,
                               void **address) {
    *address = NULL;
    if (piece->route == WF_ROUTE_SOURCE)
        return WEFFT_OK;
    char *buffer = piece->route == WF_ROUTE_DIRECT
                       ? runner->transports.of_sort[WF_DIRECT]->peer_buffer(
                             runner->binding.states[WF_DIRECT], piece->peer, piece->buffer)
                       : buffers[piece->buffer];
    if (!buffer)
        return wf_fail(WEFFT_INVALID, "rank %d uses an allocation that this rank has freed",
                       piece->peer);
    *address = buffer + piece->offset;
    return WEFFT_OK;
}

wefft_status wf_sweep_chunk(wf_runner *runner, char *const buffers[WF_BUFFERS], int step,
                            int chunk) {
    const wf_sweep *sweep = &runner->schedules[runner->run.direction].steps[step].sweep;
    const wf_chunk *part = &sweep->chunks[chunk];
    for (int64_t i = 0; i < part->piece_count; i++)
        WF_TRY(find_piece(runner, buffers, &sweep->pieces[part->first_piece + i],
                          &runner->targets[i]));
    runner->sources[0] = buffers[sweep->source_buffer];
    if (part->source_offset)
        runner->sources[0] = buffers[sweep->source_buffer] + part->source_offset;
    for (int64_t i = 0; i < part->source_count; i++)
        WF_TRY(find_piece(runner, buffers, &sweep->sources[part->first_source + i],
                          &runner->sources[i]));
    return runner->setup.platform->run(runner->compiled[runner->run.direction][step], chunk,
                                       runner->sources, runner->targets,
                                       scratch_area(runner, buffers[WF_TO], step));
}
