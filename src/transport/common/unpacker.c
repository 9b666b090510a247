/* Each message in the receive buffer is unpacked by a sweep of its own, without passes. */
#include "transport/common/unpacker.h"

#include "core/error.h"
#include "core/sizes.h"

#include <stdlib.h>

typedef struct {
    wf_sweep sweep;
    wf_chunk chunk;
    wf_piece piece;
    void *compiled; /* NULL: the receive needs no unpacking */
} unpacking;

struct wf_unpacker {
    const wf_transport_setup *setup;
    unpacking *of_receive[WF_MOST_STEPS];
};

static wefft_status prepare(const wf_transport_setup *setup, const wf_step *step,
                            const wf_receive *receive, unpacking *copy) {
    wefft_type type = step->sweep.target_type;
    copy->piece = (wf_piece){.view = receive->view,
                             .peer = setup->team->rank,
                             .buffer = step->destination,
                             .offset = receive->offset,
                             .bytes = wf_view_span(&receive->view) * wf_element_bytes(type)};
    copy->chunk = (wf_chunk){receive->view.region, receive->view.region, .piece_count = 1};
    copy->sweep = (wf_sweep){.direction = step->sweep.direction,
                             .scale = 1,
                             .is_single = wf_is_single(type),
                             .source_type = type,
                             .target_type = type,
                             .source_buffer = WF_RECEIVE_BUFFER,
                             .source = receive->packed,
                             .chunk_count = 1,
                             .chunks = &copy->chunk,
                             .piece_count = 1,
                             .pieces = &copy->piece};
    size_t no_scratch = 0;
    return setup->platform->compile(setup->context, &copy->sweep, &copy->compiled, &no_scratch);
}

wefft_status wf_unpacker_open(const wf_transport_setup *setup, wf_unpacker **unpacker) {
    *unpacker = calloc(1, sizeof **unpacker);
    if (!*unpacker)
        return wf_out_of_memory("a plan");
    (*unpacker)->setup = setup;
    for (int number = 0; number < WF_MOST_STEPS; number++) {
        const wf_step *step = wf_exchange_at(setup, number);
        unpacking **copies = &(*unpacker)->of_receive[number];
        for (int64_t i = 0; step && i < step->receive_count; i++) {
            if (step->receives[i].packed_buffer != WF_RECEIVE_BUFFER)
                continue;
            if (!*copies)
                *copies = calloc((size_t)step->receive_count, sizeof **copies);
            WF_TRY(*copies ? prepare(setup, step, &step->receives[i], &(*copies)[i])
                           : wf_out_of_memory("a plan"));
        }
    }
    return WEFFT_OK;
}

void wf_unpacker_close(wf_unpacker *unpacker) {
    for (int number = 0; unpacker && number < WF_MOST_STEPS; number++) {
        unpacking *copies = unpacker->of_receive[number];
        for (int64_t i = 0; copies && i < wf_exchange_at(unpacker->setup, number)->receive_count;
             i++)
            if (copies[i].compiled)
                unpacker->setup->platform->discard(copies[i].compiled);
        free(copies);
    }
    free(unpacker);
}

wefft_status wf_unpack(wf_unpacker *unpacker, const wf_step *step, int64_t first, int64_t end) {
    const wf_transport_setup *setup = unpacker->setup;
    const unpacking *copies = unpacker->of_receive[step->number];
    for (int64_t i = first; copies && i < end; i++) {
        if (!copies[i].compiled)
            continue;
        void *target = setup->buffers[step->destination] + step->receives[i].offset;
        void *source = setup->buffers[WF_RECEIVE_BUFFER] + step->receives[i].packed_offset;
        WF_TRY(setup->platform->run(copies[i].compiled, 0, &source, &target, NULL));
    }
    return WEFFT_OK;
}
