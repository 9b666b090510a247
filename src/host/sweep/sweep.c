/* Running a chunk of a sweep on the host, on one thread or several. */
#include "host/sweep/planes.h"

#include "host/sweep/elementwise.h"
#include "host/sweep/hermitian.h"
#include "host/sweep/pointwise.h"
#include "host/threads.h"

static wf_region share_of_piece(const wf_view *piece, const wf_region *region,
                                const wf_sharer *sharer) {
    wf_region common = wf_region_intersect(&piece->region, region);
    if (sharer->threads == 1)
        return common;
    wf_axis_order order = wf_view_order(piece);
    int outer = 0;
    while (outer < WF_AXES - 1 && common.count[order.axis[outer]] < sharer->threads)
        outer++;
    return wf_region_part(&common, order.axis[outer], sharer->threads, sharer->thread);
}

/* Copies `region` of one array of the source. */
static void copy_pieces(const wf_compiled_sweep *compiled, const wf_move *move,
                        const wf_pass_job *job, const wf_array *array, const wf_region *region,
                        const wf_sharer *sharer) {
    wf_flow flow = compiled->sweep->flow;
    bool is_nontemporal =
        compiled->strategy == WF_STREAMED && move == &compiled->moves[compiled->move_count - 1];
    wf_typed_array source = {*array, move->from_type};
    for (int64_t i = 0; i < job->piece_count; i++) {
        wf_typed_array piece = {{job->piece_addresses[i], &job->piece_views[i]}, move->to_type};
        const wf_typed_array *from = flow == WF_SCATTERS ? &source : &piece;
        const wf_typed_array *to = flow == WF_SCATTERS ? &piece : &source;
        wf_region mine = share_of_piece(piece.array.view, region, sharer);
        if (!piece.array.first)
            continue;
        if (flow == WF_ADDS || from->type != to->type)
            wf_combine_region(compiled->kernel, flow == WF_ADDS ? WF_ADD : WF_CAST, from, to,
                              &mine);
        else
            wf_copy_region(&from->array, &to->array, &mine, wf_element_bytes(to->type),
                           is_nontemporal ? compiled->kernel : NULL);
    }
}

static void copy_source(const wf_compiled_sweep *compiled, const wf_move *move,
                        const wf_pass_job *job, const wf_sharer *sharer) {
    if (job->source_count == 0)
        copy_pieces(compiled, move, job, &job->source, &job->region, sharer);
    for (int64_t i = 0; i < job->source_count; i++) {
        wf_array piece = {job->source_addresses[i], &job->source_views[i]};
        wf_region common = wf_region_intersect(&piece.view->region, &job->region);
        copy_pieces(compiled, move, job, &piece, &common, sharer);
    }
}

static void run_move(const wf_compiled_sweep *compiled, const wf_move *move, wf_pass_job *job,
                     wf_sharer *sharer, wf_worker *worker) {
    if (compiled->sweep->hermitian.first) {
        wf_run_hermitian_step(compiled->sweep, &job->source,
                              &(wf_array){job->piece_addresses[0], job->piece_views}, sharer);
        return;
    }
    if (!move->along) {
        copy_source(compiled, move, job, sharer);
        return;
    }
    int64_t count = move->four_step_pass ? wf_bundle_count(move->four_step_pass, &job->region)
                    : move->interleaved_pass
                        ? wf_interleaved_panel_count(move->interleaved_pass, &job->region)
                        : wf_panel_count(&move->pass, &job->region);
    job->scratch += move->scratch_offset;
    for (wf_work_range taken; wf_take_work(sharer, count, &taken);) {
        job->first_panel = taken.begin;
        job->end_panel = taken.end;
        if (move->four_step_pass)
            wf_four_step_pass_run(move->four_step_pass, job);
        else if (move->interleaved_pass)
            wf_interleaved_pass_run(move->interleaved_pass, job, worker);
        else
            wf_host_pass_run(&move->pass, job, worker);
    }
}

static void run_planes(const wf_compiled_sweep *compiled, const wf_pass_job *chunk,
                       wf_sharer *sharer, int thread, wf_worker *worker);

static void run_pointwise(const wf_compiled_sweep *compiled, const wf_move *move, wf_pass_job *job,
                          int thread, wf_worker *worker) {
    if (!move->inner) {
        wf_run_pointwise(compiled, move, &job->source,
                         &(wf_array){job->piece_addresses[0], job->piece_views}, thread);
        return;
    }
    job->scratch += move->scratch_offset;
    run_planes(move->inner->compiled, job, &(wf_sharer){.threads = 1}, thread, worker);
}

static wf_rows first_rows(const wf_move *move, const wf_array *source, const wf_region *region) {
    return move->along && !move->four_step_pass && !move->interleaved_pass
               ? wf_first_rows(&move->pass, source, region)
               : (wf_rows){0};
}

/* Takes the job's region through all moves. `next` is the source's part for the plane after it, or
 * NULL. */
static void run_plane(const wf_compiled_sweep *compiled, const wf_pass_job *whole,
                      const wf_region *next, int thread, wf_worker *worker) {
    wf_axis_set swept = wf_sweep_axes(compiled->sweep);
    wf_view planes[WF_MOST_MOVES];
    wf_pass_job job = *whole;
    int last = compiled->move_count - 1;
    job.work_before_next = compiled->plane_work - compiled->moves[last].work;
    if (next && compiled->prefetches_planes)
        worker->traffic.source =
            wf_prefetch_during(wf_plane_rows(&whole->source, compiled->sweep->source_type, next),
                               compiled->plane_work);
    for (int i = 0; i < last; i++) {
        const wf_move *move = &compiled->moves[i];
        void *address = whole->scratch + move->plane_offset;
        wf_array plane = {address, &planes[i]};
        planes[i] = wf_view_narrow(&move->plane, &whole->region);
        for (int d = 0; d < WF_AXES; d++)
            if (wf_has_axis(swept, d))
                planes[i].region.count[d] = move->plane.region.count[d];
        if (wf_is_plane_of_function(compiled->sweep, move))
            wf_close_gaps(&planes[i]);
        wf_pass_job fill = {job.source,
                            job.region,
                            1,
                            &planes[i],
                            &address,
                            .scratch = whole->scratch,
                            .afterwards = first_rows(move + 1, &plane, &planes[i].region),
                            .source_count = job.source_count,
                            .source_views = job.source_views,
                            .source_addresses = job.source_addresses};
        if (move->is_pointwise)
            run_pointwise(compiled, move, &fill, thread, worker);
        else
            run_move(compiled, move, &fill, &(wf_sharer){.threads = 1}, worker);
        job.source = plane;
        job.source_count = 0;
        job.region = planes[i].region;
    }
    if (next)
        job.afterwards = first_rows(compiled->moves, &whole->source, next);
    run_move(compiled, &compiled->moves[last], &job, &(wf_sharer){.threads = 1}, worker);
}

/* Nothing is claimed ahead for the prefetching's sake: another thread may have no plane at all. */
static void run_planes(const wf_compiled_sweep *compiled, const wf_pass_job *chunk,
                       wf_sharer *sharer, int thread, wf_worker *worker) {
    wf_axis_order order = wf_view_order(chunk->source.view);
    int64_t count = wf_plane_count(compiled, &chunk->region);
    wf_pass_job job = *chunk;
    for (wf_work_range taken; wf_take_work(sharer, count, &taken);)
        for (int64_t index = taken.begin; index < taken.end; index++) {
            job.region = wf_plane_region(compiled, &chunk->region, &order, index);
            wf_region next =
                wf_plane_region(compiled, &chunk->region, &order, wf_min(index + 1, taken.end - 1));
            if (compiled->prefetches_planes && index == taken.begin)
                compiled->kernel->prefetch(
                    wf_plane_rows(&job.source, compiled->sweep->source_type, &job.region));
            run_plane(compiled, &job, index + 1 < taken.end ? &next : NULL, thread, worker);
        }
}

/* The arguments of wf_host_run. */
typedef struct {
    const wf_compiled_sweep *compiled;
    int chunk;
    void *const *sources, *const *targets;
    char *scratch;
} chunk_call;

static void run_region(const chunk_call *call, const wf_region *region, wf_sharer *sharer,
                       int thread, wf_worker *worker) {
    const wf_compiled_sweep *compiled = call->compiled;
    const wf_chunk *part = &compiled->sweep->chunks[call->chunk];
    wf_pass_job job = {.source = {call->sources[0], &compiled->views.source},
                       .region = *region,
                       .piece_count = part->piece_count,
                       .piece_views = compiled->views.pieces + part->first_piece,
                       .piece_addresses = call->targets,
                       .scratch = thread > 0 && compiled->worker_bytes > 0
                                      ? call->scratch + thread * compiled->worker_bytes
                                      : call->scratch,
                       .source_count = part->source_count,
                       .source_views = compiled->views.sources + part->first_source,
                       .source_addresses = call->sources};
    if (compiled->move_count > 1)
        run_planes(compiled, &job, sharer, thread, worker);
    else
        run_move(compiled, compiled->moves, &job, sharer, worker);
}

/* OpenMP may give fewer threads than the grid has shares. */
static void run_share(const void *context, wf_sharer sharer) {
    const chunk_call *call = context;
    const wf_thread_grid *grid = &call->compiled->thread_grid;
    const wf_region *whole = &call->compiled->views.chunks[call->chunk];
    wf_worker worker = {0};
    if (grid->shares == 0)
        run_region(call, whole, &sharer, sharer.thread, &worker);
    for (int share = sharer.thread; share < grid->shares; share += sharer.threads) {
        wf_region mine = wf_thread_share(grid, whole, share);
        if (wf_region_volume(&mine) > 0)
            run_region(call, &mine, &(wf_sharer){.threads = 1}, sharer.thread, &worker);
    }
    wf_worker_finish(call->compiled->kernel, &worker);
}

/* A user's function may keep a sum for each thread, whose rounding must not change from run to run.
 */
static bool threads_claim_work(const wf_compiled_sweep *compiled) {
    const wf_pointwise *pointwise = &compiled->sweep->pointwise;
    return compiled->outgrows_caches &&
           !(pointwise->op || (pointwise->happens && pointwise->pointwise_arguments->callback));
}

wefft_status wf_host_run(void *sweep, int chunk, void *const *sources, void *const *targets,
                         void *scratch) {
    const wf_compiled_sweep *compiled = sweep;
    wf_run_on_threads(compiled->threads, threads_claim_work(compiled), run_share,
                      &(chunk_call){compiled, chunk, sources, targets, scratch});
    return WEFFT_OK;
}
