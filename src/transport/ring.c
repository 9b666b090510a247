/* Transport "shared" under memory=low, on one node. Sweeps cannot store into a peer's array from
 * malloc, so chunks go through the outbox, from which each peer copies its pieces. */
#include "transport/transport.h"

#include "comm/agree.h"
#include "core/error.h"
#include "host/copy.h"
#include "transport/addresses.h"
#include "transport/segments.h"
#include "transport/shared.h"

#include <stdatomic.h>
#include <stdlib.h>

/* Each is the ticket after that of the last chunk that the rank has stored, or taken from all its
 * senders. They lie apart, as neighbouring cache lines are fetched in pairs. */
typedef struct {
    _Alignas(128) _Atomic uint64_t stored;
    wf_place workspace;
    _Alignas(128) _Atomic uint64_t taken;
} progress;

typedef struct {
    const wf_transport_setup *setup;
    const wf_kernel *streamer;
    wf_segments segments; /* the first has every rank's progress */
    wf_addresses origins;
    uint32_t exchange;
    int64_t taken; /* the leading arrivals that are copied */
    int freed;     /* the leading chunks that have left the outbox */
} ring;

static progress *progress_of(const ring *self, int rank) {
    return (progress *)self->segments.of_rank[0].address + rank;
}

static uint64_t ticket(uint32_t exchange, int chunk) {
    return (uint64_t)exchange << 32 | (uint64_t)chunk;
}

/* Holds when the tickets wrap round. */
static bool is_past(const ring *self, const _Atomic uint64_t *counter, int chunk) {
    uint64_t reached = atomic_load_explicit(counter, memory_order_acquire);
    return (int64_t)(reached - ticket(self->exchange, chunk)) > 0;
}

static wefft_status open_ring(const wf_transport_setup *setup, void **state) {
    const wf_team *team = setup->team;
    ring *self = *state = calloc(1, sizeof *self);
    WF_TRY(wf_agree(team->comm,
                    self ? wf_choose_kernel(false, &self->streamer) : wf_out_of_memory("a plan")));
    self->setup = setup;
    WF_TRY(wf_segments_open_one(team, (size_t)team->size * sizeof(progress), &self->segments));
    if (setup->workspace_bytes > 0)
        progress_of(self, team->rank)->workspace = wf_place_of(setup->allocation, setup->workspace);
    return wf_addresses_exchange(setup, WF_OF_ARRIVALS, &self->origins);
}

static void close_ring(void *state) {
    ring *self = state;
    if (!self)
        return;
    wf_addresses_free(&self->origins);
    wf_segments_close(&self->segments);
    free(self);
}

static wefft_status take(const ring *self, const wf_step *step, int64_t index) {
    const wf_transport_setup *setup = self->setup;
    const wf_arrival *arrival = &step->arrivals[index];
    char *workspace = wf_address_of(progress_of(self, arrival->peer)->workspace, setup->allocation);
    if (!workspace)
        return wf_fail(WEFFT_INVALID, "rank %d uses an allocation that this rank has freed",
                       arrival->peer);
    wf_array from = {workspace + self->origins.of_step[step->number][index].offset,
                     &arrival->packed};
    wf_array to = {setup->buffers[arrival->packed_buffer] + arrival->packed_offset, &arrival->view};
    wf_copy_region(&from, &to, &arrival->view.region, wf_element_bytes(step->sweep.target_type),
                   self->streamer);
    self->streamer->fence();
    return WEFFT_OK;
}

/* Takes what has been stored, in the order of the chunks, and goes on behind a failure. */
static wefft_status take_arrivals(ring *self, const wf_step *step) {
    _Atomic uint64_t *taken = &progress_of(self, self->setup->team->rank)->taken;
    wefft_status status = WEFFT_OK;
    while (self->taken < step->arrival_count && status == WEFFT_OK) {
        const wf_arrival *arrival = &step->arrivals[self->taken];
        if (!is_past(self, &progress_of(self, arrival->peer)->stored, arrival->chunk))
            break;
        status = take(self, step, self->taken++);
        if (self->taken == step->arrival_count || arrival[1].chunk > arrival->chunk)
            atomic_store_explicit(taken, ticket(self->exchange, arrival->chunk + 1),
                                  memory_order_release);
    }
    return status;
}

/* Whether the peers have taken the chunks before `end`. */
static bool have_left(ring *self, const wf_sweep *sweep, int end) {
    for (; self->freed < end; self->freed++)
        for (int64_t i = wf_pieces_before(sweep, self->freed);
             i < wf_pieces_before(sweep, self->freed + 1); i++)
            if (sweep->pieces[i].route == WF_ROUTE_MESSAGE &&
                !is_past(self, &progress_of(self, sweep->pieces[i].peer)->taken, self->freed))
                return false;
    return true;
}

static wefft_status expect(void *state, const wf_step *step) {
    (void)step;
    ring *self = state;
    self->exchange++;
    self->taken = self->freed = 0;
    return WEFFT_OK;
}

static wefft_status may_store(void *state, const wf_step *step, int chunk, bool *yes) {
    wefft_status status = take_arrivals(state, step);
    *yes = have_left(state, &step->sweep, chunk - step->outbox_slots + 1);
    return status;
}

static wefft_status stored(void *state, const wf_step *step, int chunk) {
    (void)step;
    const ring *self = state;
    atomic_store_explicit(&progress_of(self, self->setup->team->rank)->stored,
                          ticket(self->exchange, chunk + 1), memory_order_release);
    return WEFFT_OK;
}

static wefft_status finish(void *state, const wf_step *step, bool *yes) {
    ring *self = state;
    wefft_status status = take_arrivals(self, step);
    *yes = have_left(self, &step->sweep, step->sweep.chunk_count) &&
           self->taken == step->arrival_count;
    return status;
}

const wf_transport wf_ring_transport = {
    .style = {.lands_anywhere = true, .is_fetched = true},
    .allocator = &wf_shared_allocator,
    .needs_allocator = true,
    .open = open_ring,
    .close = close_ring,
    .expect = expect,
    .may_store = may_store,
    .stored = stored,
    .finish = finish,
};
