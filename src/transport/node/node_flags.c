/* Node flags. All ranks go through the same exchanges, so each one's number serves as its
 * ticket. */
#include "transport/node/node_flags.h"

#include "comm/agree.h"
#include "comm/segments.h"
#include "core/error.h"

#include <limits.h>
#include <stdatomic.h>
#include <stdlib.h>

/* The latest exchange that a rank has expected, and stored; apart, as neighbouring lines are
 * fetched in pairs. */
typedef struct {
    _Alignas(128) _Atomic uint64_t expected;
    wf_place places[WF_BUFFERS]; /* of those that it exposes in that exchange */
    _Alignas(128) _Atomic uint64_t stored;
    _Atomic int chunks; /* stored so far, of the exchange that it has expected */
} counters;

/* All counters lie in the segment of the node's first rank. */
struct wf_node_flags {
    const wf_transport_setup *setup;
    wf_segments segments;
    uint64_t exchange;
};

static counters *counters_of(const wf_node_flags *flags, int rank) {
    return (counters *)flags->segments.of_rank[0].address +
           wf_team_node_index(flags->setup->team, rank);
}

wefft_status wf_node_flags_open(const wf_transport_setup *setup, wf_node_flags **flags) {
    const wf_team *team = setup->team;
    *flags = calloc(1, sizeof **flags);
    WF_TRY(wf_agree(team->comm, *flags ? WEFFT_OK : wf_out_of_memory("a plan")));
    (*flags)->setup = setup;
    return wf_segments_open_one(team, (size_t)team->node_size * sizeof(counters),
                                &(*flags)->segments);
}

void wf_node_flags_close(wf_node_flags *flags) {
    if (flags)
        wf_segments_close(&flags->segments);
    free(flags);
}

static const wf_allocation *holder_of(const wf_transport_setup *setup, wf_buffer buffer) {
    if ((int)buffer < WF_WORKSPACE_BUFFERS)
        return setup->allocation;
    return buffer == WF_TO ? setup->to_allocation : wf_allocation_at(setup->buffers[buffer], 0);
}

void wf_node_flags_expect(wf_node_flags *flags, const wf_step *step) {
    const wf_transport_setup *setup = flags->setup;
    counters *mine = counters_of(flags, setup->team->rank);
    for (int buffer = 0; buffer < WF_BUFFERS; buffer++) {
        const char *address = setup->buffers[buffer];
        const wf_allocation *holder = step->exposed >> buffer & 1 ? holder_of(setup, buffer) : NULL;
        if (holder)
            mine->places[buffer] = wf_place_of(holder, address);
    }
    atomic_store_explicit(&mine->chunks, 0, memory_order_release);
    atomic_store_explicit(&mine->expected, ++flags->exchange, memory_order_release);
}

char *wf_node_flags_buffer(const wf_node_flags *flags, int peer, wf_buffer buffer) {
    const wf_transport_setup *setup = flags->setup;
    return wf_address_of(counters_of(flags, peer)->places[buffer],
                         (int)buffer < WF_WORKSPACE_BUFFERS ? setup->allocation
                                                            : setup->to_allocation);
}

static bool owners_expect(const wf_node_flags *flags, const wf_piece *pieces, int64_t count) {
    for (int64_t i = 0; i < count; i++)
        if (pieces[i].route == WF_ROUTE_DIRECT &&
            atomic_load_explicit(&counters_of(flags, pieces[i].peer)->expected,
                                 memory_order_acquire) < flags->exchange)
            return false;
    return true;
}

bool wf_node_flags_all_expect(const wf_node_flags *flags, const wf_step *step) {
    return owners_expect(flags, step->sweep.pieces, step->sweep.piece_count) &&
           owners_expect(flags, step->sweep.sources, step->sweep.source_count);
}

void wf_node_flags_stored(wf_node_flags *flags) {
    atomic_store_explicit(&counters_of(flags, flags->setup->team->rank)->stored, flags->exchange,
                          memory_order_release);
}

bool wf_node_flags_all_stored(const wf_node_flags *flags, const wf_step *step) {
    for (int64_t i = 0; i < step->receive_count; i++) {
        const wf_receive *receive = &step->receives[i];
        if (receive->route == WF_ROUTE_DIRECT &&
            atomic_load_explicit(&counters_of(flags, receive->peer)->stored, memory_order_acquire) <
                flags->exchange)
            return false;
    }
    return true;
}

void wf_node_flags_stored_chunks(wf_node_flags *flags, int chunks) {
    atomic_store_explicit(&counters_of(flags, flags->setup->team->rank)->chunks, chunks,
                          memory_order_release);
}

/* A peer that has gone on to a later exchange may count for that, but has then stored all. */
static bool has_stored_chunk(const wf_node_flags *flags, int peer, int chunk) {
    counters *theirs = counters_of(flags, peer);
    return atomic_load_explicit(&theirs->stored, memory_order_acquire) >= flags->exchange ||
           (atomic_load_explicit(&theirs->expected, memory_order_acquire) >= flags->exchange &&
            atomic_load_explicit(&theirs->chunks, memory_order_acquire) > chunk);
}

int wf_node_flags_arrived(const wf_node_flags *flags, const wf_step *step) {
    for (int64_t i = 0; i < step->receive_count; i++) {
        const wf_receive *receive = &step->receives[i];
        if (receive->route == WF_ROUTE_DIRECT &&
            !has_stored_chunk(flags, receive->peer, receive->chunk))
            return receive->chunk;
    }
    return INT_MAX;
}
