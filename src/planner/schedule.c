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
        wf_route route = wf_is_message(piece->route) ? WF_ROUTE_MESSAGE : piece->route;
        pieces[route]++;
        bytes[route] +=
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

void wf_step_print(const wf_step *step, int ndim, FILE *file) {
    static const char *const kinds[] = {"fft", "rfft", "irfft"};
    const wf_sweep *sweep = &step->sweep;
    char region[WF_REGION_TEXT_SIZE];
    (void)fprintf(file, "%s: %s", wf_region_format(&sweep->source.region, ndim, region),
                  sweep->pass_count ? "" : "copy");
    for (int i = 0; i < sweep->pass_count; i++)
        (void)fprintf(file, "%s%s along axis %d", i ? ", " : "", kinds[sweep->passes[i].kind],
                      sweep->passes[i].axis);
    int64_t bytes = wf_region_volume(&sweep->source.region) * wf_element_bytes(sweep->source_type);
    (void)fprintf(file, "\n     reads %s, imbalance %.2f\n", wf_format_bytes((double)bytes).text,
                  step->imbalance);
    if (step->is_exchange)
        print_exchange(sweep, file);
}
