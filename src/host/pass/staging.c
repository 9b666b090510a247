/* From a staging buffer to the pieces. */
#include "host/pass/staging.h"

#include "core/sizes.h"

char *wf_staging_buffer(const wf_host_pass *pass, const wf_pass_job *job, int slot) {
    return job->scratch + pass->tiles_bytes + pass->rows_bytes + slot * pass->staging_bytes +
           WF_CACHE_LINE;
}

static int row_axis(const wf_host_pass *pass) {
    return pass->lane_axis + pass->request.pass.axis - pass->run_axis;
}

wf_view wf_staging_view(const wf_host_pass *pass, const wf_region *strip, int64_t first_line,
                        int64_t line_count) {
    wf_view view = {.region = *strip};
    view.region.start[pass->lane_axis] = first_line;
    view.region.count[pass->lane_axis] = line_count;
    view.region.count[pass->request.pass.axis] = pass->lines.to_count;
    view.stride[pass->run_axis] = 1;
    view.stride[row_axis(pass)] = pass->staging_pitch / wf_pass_bytes(pass, pass->lines.to_width);
    return view;
}

/* Where a piece's rows go on from one panel to the next, their partial cache lines are carried. A
 * line adds `bytes` to each row. */
static void arrange_carries(const wf_host_pass *pass, const wf_pass_job *job, int64_t index,
                            const wf_region *panel, const wf_region *piece, int64_t bytes, int slot,
                            wf_outflow *outflow) {
    int d = pass->lane_axis;
    int64_t first = wf_max(piece->start[d], job->region.start[d]);
    int64_t last =
        wf_min(piece->start[d] + piece->count[d], job->region.start[d] + job->region.count[d]);
    int64_t end = panel->start[d] + panel->count[d];
    outflow->has_carry =
        index > job->first_panel && (panel->start[d] - first) * bytes >= WF_CACHE_LINE;
    if (index + 1 < job->end_panel && end < last && (end - first) * bytes >= WF_CACHE_LINE)
        outflow->carry_offset = (1 - 2 * slot) * pass->staging_bytes - WF_CACHE_LINE -
                                wf_max(0, first - panel->start[d]) * bytes;
}

int64_t wf_deal_staged(const wf_host_pass *pass, const wf_pass_job *job, int64_t index,
                       const wf_array *staged, wf_worker *worker) {
    int64_t bytes = wf_pass_bytes(pass, pass->lines.to_width);
    wf_nontemporal_flow *flow = &worker->traffic.stores;
    int64_t nontemporal = 0;
    if (pass->request.is_nontemporal)
        flow->outflow = flow->outflows_end =
            (wf_outflow *)(wf_staging_buffer(pass, job, 2) - WF_CACHE_LINE);
    for (int64_t i = 0; i < job->piece_count; i++) {
        wf_array piece = {job->piece_addresses[i], &job->piece_views[i]};
        wf_region common = wf_region_intersect(&staged->view->region, &piece.view->region);
        int64_t volume = wf_region_volume(&common);
        if (volume == 0)
            continue;
        if (!pass->request.is_nontemporal || piece.view->stride[pass->run_axis] != 1) {
            wf_copy_region(staged, &piece, &common, bytes, NULL);
            continue;
        }
        wf_outflow *outflow = flow->outflows_end++;
        *outflow = (wf_outflow){{staged->first + wf_view_offset(staged->view, &common) * bytes,
                                 common.count[row_axis(pass)], pass->staging_pitch,
                                 common.count[pass->run_axis] * bytes},
                                .to = piece.first + wf_view_offset(piece.view, &common) * bytes,
                                .to_pitch = piece.view->stride[row_axis(pass)] * bytes};
        bool is_joined =
            outflow->to_pitch == outflow->from.bytes && outflow->to_pitch == outflow->from.pitch;
        bool runs_across = pass->run_axis == pass->lane_axis;
        if (is_joined)
            outflow->from = wf_joined_rows(outflow->from);
        if (runs_across ? !pass->joins_rows : is_joined)
            arrange_carries(pass, job, index, &staged->view->region, &piece.view->region,
                            runs_across ? bytes : outflow->to_pitch, worker->slot, outflow);
        nontemporal += volume * bytes;
    }
    worker->slot ^= pass->request.is_nontemporal;
    return nontemporal;
}
