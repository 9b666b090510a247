/* Running a chunk of a sweep on the host: each thread takes an even share of its work. */
#include "host/compiled_sweep.h"

#include "core/sizes.h"

#include <omp.h>

typedef struct {
    int index, count;
} share;

static int64_t share_begin(int64_t total, share part) {
    return total / part.count * part.index + wf_min(part.index, total % part.count);
}

static int64_t share_end(int64_t total, share part) {
    return share_begin(total, (share){part.index + 1, part.count});
}

static void copy_pieces(const wf_compiled_sweep *compiled, const wf_pass_job *job, share part) {
    for (int64_t i = 0; i < job->piece_count; i++) {
        if (!job->piece_addresses[i])
            continue;
        wf_array piece = {job->piece_addresses[i], &job->piece_views[i]};
        wf_axis_order order = wf_view_order(piece.view);
        int outer = 0;
        while (outer < WF_AXES - 1 && piece.view->region.count[order.axis[outer]] < part.count)
            outer++;
        wf_region mine =
            wf_region_part(&piece.view->region, order.axis[outer], part.count, part.index);
        wf_copy_region(&job->source, &piece, &mine, wf_element_bytes(compiled->sweep->source_type),
                       compiled->streams ? compiled->kernel : NULL);
    }
}

static int64_t planes_along(const wf_compiled_sweep *compiled, const wf_region *chunk, int axis) {
    if (wf_has_axis(wf_sweep_axes(compiled->sweep), axis))
        return 1;
    return wf_divide_up(chunk->count[axis], compiled->plane.region.count[axis]);
}

/* Planes follow the source's order in memory. */
static wf_region plane_region(const wf_compiled_sweep *compiled, const wf_region *chunk,
                              const wf_axis_order *order, int64_t index) {
    wf_region plane = *chunk;
    for (int i = WF_AXES - 1; i >= 0; i--) {
        int d = order->axis[i];
        int64_t planes = planes_along(compiled, chunk, d);
        if (planes == 1)
            continue;
        int64_t skipped = index % planes * compiled->plane.region.count[d];
        plane.start[d] += skipped;
        plane.count[d] = wf_min(compiled->plane.region.count[d], chunk->count[d] - skipped);
        index /= planes;
    }
    return plane;
}

static void run_planes(const wf_compiled_sweep *compiled, const wf_pass_job *whole, share part,
                       wf_worker *worker) {
    const wf_host_pass *passes = compiled->passes;
    int first_axis = passes[0].request.pass.axis;
    wf_axis_order order = wf_view_order(whole->source.view);
    int64_t count = 1;
    for (int d = 0; d < WF_AXES; d++)
        count *= planes_along(compiled, &whole->region, d);
    wf_view plane = compiled->plane;
    void *plane_address = whole->scratch;
    wf_pass_job fill = {whole->source, .piece_count = 1, .piece_views = &plane,
                        .piece_addresses = &plane_address,
                        .scratch = whole->scratch + compiled->plane_bytes};
    wf_pass_job empty = *whole;
    empty.source = (wf_array){plane_address, &plane};
    empty.scratch = fill.scratch + passes[0].scratch_bytes;
    int64_t end = share_end(count, part);
    for (int64_t index = share_begin(count, part); index < end; index++) {
        plane.region = fill.region = plane_region(compiled, &whole->region, &order, index);
        plane.region.count[first_axis] = compiled->plane.region.count[first_axis];
        empty.region = plane.region;
        fill.end_panel = wf_panel_count(&passes[0], &fill.region);
        empty.end_panel = wf_panel_count(&passes[1], &empty.region);
        fill.afterwards = wf_first_rows(&passes[1], &empty.source, &empty.region);
        wf_region next = plane_region(compiled, &whole->region, &order, wf_min(index + 1, end - 1));
        empty.afterwards = wf_first_rows(&passes[0], &whole->source, &next);
        wf_host_pass_run(&passes[0], &fill, worker);
        wf_host_pass_run(&passes[1], &empty, worker);
    }
}

static void run_share(const wf_compiled_sweep *compiled, wf_pass_job job, share part) {
    const wf_sweep *sweep = compiled->sweep;
    wf_worker worker = {0};
    job.scratch += part.index * compiled->worker_bytes;
    if (sweep->pass_count == 0) {
        copy_pieces(compiled, &job, part);
    } else if (sweep->pass_count == 2) {
        run_planes(compiled, &job, part, &worker);
    } else {
        int64_t count = compiled->long_pass ? wf_region_volume(&job.region) /
                                                  job.region.count[sweep->passes[0].axis]
                                            : wf_panel_count(&compiled->passes[0], &job.region);
        job.first_panel = share_begin(count, part);
        job.end_panel = share_end(count, part);
        if (compiled->long_pass)
            wf_long_pass_run(compiled->long_pass, &job);
        else
            wf_host_pass_run(&compiled->passes[0], &job, &worker);
    }
    wf_worker_finish(compiled->kernel, &worker);
}

wefft_status wf_host_run(void *sweep, int chunk, const void *source, void *const *targets,
                         void *scratch) {
    const wf_compiled_sweep *compiled = sweep;
    const wf_chunk *part = &compiled->sweep->chunks[chunk];
    wf_pass_job job = {.source = {(char *)source, &compiled->views.source},
                       .region = compiled->views.chunks[chunk],
                       .piece_count = part->piece_count,
                       .piece_views = compiled->views.pieces + part->first_piece,
                       .piece_addresses = targets,
                       .scratch = scratch};
    if (compiled->threads == 1) {
        run_share(compiled, job, (share){0, 1});
        return WEFFT_OK;
    }
#pragma omp parallel num_threads(compiled->threads)
    run_share(compiled, job, (share){omp_get_thread_num(), omp_get_num_threads()});
    return WEFFT_OK;
}
