/* Each arrival in the inbox is unpacked by a sweep of its own, without passes. */
#include "transport/inbox.h"

#include "core/error.h"
#include "core/sizes.h"

#include <stdlib.h>

typedef struct {
    wf_sweep sweep;
    wf_chunk chunk;
    wf_piece piece;
    void *compiled; /* NULL: the arrival needs no unpacking */
} unpacking;

struct wf_inbox {
    const wf_transport_setup *setup;
    unpacking *of_arrival[WF_MOST_STEPS];
};

static wefft_status prepare(const wf_transport_setup *setup, const wf_step *step,
                            const wf_arrival *arrival, unpacking *copy) {
    wefft_type type = step->sweep.target_type;
    copy->piece = (wf_piece){.view = arrival->view,
                             .peer = setup->team->rank,
                             .buffer = step->landing,
                             .offset = arrival->offset,
                             .bytes = wf_view_span(&arrival->view) * wf_element_bytes(type)};
    copy->chunk = (wf_chunk){arrival->view.region, arrival->view.region, .piece_count = 1};
    copy->sweep = (wf_sweep){.direction = step->sweep.direction,
                             .scale = 1,
                             .is_single = wf_is_single(type),
                             .source_type = type,
                             .target_type = type,
                             .source_buffer = WF_INBOX,
                             .source = arrival->packed,
                             .chunk_count = 1,
                             .chunks = &copy->chunk,
                             .piece_count = 1,
                             .pieces = &copy->piece};
    size_t no_scratch = 0;
    return setup->platform->compile(setup->context, &copy->sweep, &copy->compiled, &no_scratch);
}

wefft_status wf_inbox_open(const wf_transport_setup *setup, wf_inbox **inbox) {
    *inbox = calloc(1, sizeof **inbox);
    if (!*inbox)
        return wf_out_of_memory("a plan");
    (*inbox)->setup = setup;
    for (int number = 0; number < WF_MOST_STEPS; number++) {
        const wf_step *step = wf_exchange_at(setup, number);
        unpacking **copies = &(*inbox)->of_arrival[number];
        for (int64_t i = 0; step && i < step->arrival_count; i++) {
            if (step->arrivals[i].packed_buffer != WF_INBOX)
                continue;
            if (!*copies)
                *copies = calloc((size_t)step->arrival_count, sizeof **copies);
            WF_TRY(*copies ? prepare(setup, step, &step->arrivals[i], &(*copies)[i])
                           : wf_out_of_memory("a plan"));
        }
    }
    return WEFFT_OK;
}

void wf_inbox_close(wf_inbox *inbox) {
    for (int number = 0; inbox && number < WF_MOST_STEPS; number++) {
        unpacking *copies = inbox->of_arrival[number];
        for (int64_t i = 0; copies && i < wf_exchange_at(inbox->setup, number)->arrival_count; i++)
            if (copies[i].compiled)
                inbox->setup->platform->discard(copies[i].compiled);
        free(copies);
    }
    free(inbox);
}

wefft_status wf_inbox_unpack(wf_inbox *inbox, const wf_step *step, int64_t first, int64_t end) {
    const wf_transport_setup *setup = inbox->setup;
    const unpacking *copies = inbox->of_arrival[step->number];
    for (int64_t i = first; copies && i < end; i++) {
        if (!copies[i].compiled)
            continue;
        void *target = setup->buffers[step->landing] + step->arrivals[i].offset;
        void *source = setup->buffers[WF_INBOX] + step->arrivals[i].packed_offset;
        WF_TRY(setup->platform->run(copies[i].compiled, 0, &source, &target, NULL));
    }
    return WEFFT_OK;
}
