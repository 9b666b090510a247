/* From a staging buffer to the pieces. */
#include "host/staging.h"

#include "core/sizes.h"

char *wf_staging_buffer(const wf_host_pass *pass, const wf_pass_job *job, int turn) {
    return job->scratch + pass->tiles_bytes + pass->rows_bytes + turn * pass->staging_bytes +
           WF_CACHE_LINE;
}

static int row_axis(const wf_host_pass *pass) {
    return pass->lane_axis + pass->request.pass.axis - pass->run_axis;
}

wf_view wf_staging_view(const wf_host_pass *pass, const wf_region *panel) {
    wf_view view = {.region = *panel};
    view.region.count[pass->request.pass.axis] = pass->lines.to_count;
    view.stride[pass->run_axis] = 1;
    view.stride[row_axis(pass)] = pass->staging_pitch / wf_pass_bytes(pass, pass->lines.to_width);
    return view;
}

/* Where a piece's rows go on from one panel to the next, their partial cache lines are carried. */
static void arrange_carries(const wf_host_pass *pass, const wf_pass_job *job, int64_t index,
                            const wf_region *panel, const wf_region *piece, int turn,
                            wf_outflow *outflow) {
    int d = pass->lane_axis;
    if (pass->run_axis != d)
        return;
    int64_t bytes = wf_pass_bytes(pass, pass->lines.to_width);
    int64_t first = wf_max(piece->start[d], job->region.start[d]);
    int64_t last =
        wf_min(piece->start[d] + piece->count[d], job->region.start[d] + job->region.count[d]);
    int64_t end = panel->start[d] + panel->count[d];
    outflow->has_carry =
        index > job->first_panel && (panel->start[d] - first) * bytes >= WF_CACHE_LINE;
    if (index + 1 < job->end_panel && end < last && (end - first) * bytes >= WF_CACHE_LINE)
        outflow->carry_offset = (1 - 2 * turn) * pass->staging_bytes - WF_CACHE_LINE -
                                wf_max(0, first - panel->start[d]) * bytes;
}

void wf_deal_staged(const wf_host_pass *pass, const wf_pass_job *job, int64_t index,
                    const wf_array *staged, wf_worker *worker) {
    int64_t bytes = wf_pass_bytes(pass, pass->lines.to_width);
    wf_traffic *traffic = &worker->traffic;
    if (pass->request.streams)
        traffic->outflow = traffic->outflows_end =
            (wf_outflow *)(wf_staging_buffer(pass, job, 2) - WF_CACHE_LINE);
    for (int64_t i = 0; i < job->piece_count; i++) {
        wf_array piece = {job->piece_addresses[i], &job->piece_views[i]};
        wf_region common = wf_region_intersect(&staged->view->region, &piece.view->region);
        int64_t volume = wf_region_volume(&common);
        if (volume == 0)
            continue;
        if (!pass->request.streams || piece.view->stride[pass->run_axis] != 1) {
            wf_copy_region(staged, &piece, &common, bytes, NULL);
            continue;
        }
        wf_outflow *outflow = traffic->outflows_end++;
        *outflow = (wf_outflow){{staged->first + wf_view_offset(staged->view, &common) * bytes,
                                 common.count[row_axis(pass)], pass->staging_pitch,
                                 common.count[pass->run_axis] * bytes},
                                .to = piece.first + wf_view_offset(piece.view, &common) * bytes,
                                .to_pitch = piece.view->stride[row_axis(pass)] * bytes};
        arrange_carries(pass, job, index, &staged->view->region, &piece.view->region, worker->turn,
                        outflow);
        worker->pending_bytes += volume * bytes;
    }
    worker->turn ^= pass->request.streams;
}
