/* Schedules: reading, printing and freeing them. */
#include "planner/planner.h"

#include "core/sizes.h"
#include "core/text.h"

#include <inttypes.h>
#include <stdlib.h>

wf_axis_set wf_sweep_axes(const wf_sweep *sweep) {
    wf_axis_set axes = 0;
    for (int i = 0; i < sweep->pass_count; i++)
        axes |= 1U << sweep->passes[i].axis;
    return axes;
}

void wf_schedule_free(wf_schedule *schedule) {
    for (int i = 0; i < schedule->step_count; i++) {
        free(schedule->steps[i].sweep.chunks);
        free(schedule->steps[i].sweep.pieces);
        free(schedule->steps[i].arrivals);
    }
    free(schedule->steps);
    *schedule = (wf_schedule){0};
}

static void print_exchange(const wf_sweep *sweep, FILE *file) {
    int64_t pieces[3] = {0};
    double bytes[3] = {0};
    for (const wf_piece *piece = sweep->pieces; piece < sweep->pieces + sweep->piece_count;
         piece++) {
        pieces[piece->route]++;
        bytes[piece->route] +=
            (double)(wf_region_volume(&piece->view.region) * wf_element_bytes(sweep->target_type));
    }
    (void)fprintf(file, "     exchange: keeps %s", wf_format_bytes(bytes[WF_ROUTE_OWN]).text);
    if (pieces[WF_ROUTE_DIRECT] > 0)
        (void)fprintf(file, ", stores %s into peers' memory",
                      wf_format_bytes(bytes[WF_ROUTE_DIRECT]).text);
    if (pieces[WF_ROUTE_MESSAGE] > 0)
        (void)fprintf(file, ", sends %s (messages: %" PRId64 ", chunks: %d)",
                      wf_format_bytes(bytes[WF_ROUTE_MESSAGE]).text, pieces[WF_ROUTE_MESSAGE],
                      sweep->chunk_count);
    (void)fputc('\n', file);
}

void wf_schedule_print(const wf_schedule *schedule, int ndim, FILE *file) {
    static const char *const kinds[] = {"fft", "rfft", "irfft"};
    for (int i = 0; i < schedule->step_count; i++) {
        const wf_sweep *sweep = &schedule->steps[i].sweep;
        char region[WF_REGION_TEXT_SIZE];
        (void)fprintf(file, "  %d. %s: %s", i + 1,
                      wf_region_format(&sweep->source.region, ndim, region),
                      sweep->pass_count ? "" : "copy");
        for (int j = 0; j < sweep->pass_count; j++)
            (void)fprintf(file, "%s%s along axis %d", j ? ", " : "", kinds[sweep->passes[j].kind],
                          sweep->passes[j].axis);
        (void)fputc('\n', file);
        if (schedule->steps[i].is_exchange)
            print_exchange(sweep, file);
    }
}
