/* Halos. A rank has a contact with each periodic image of each rank that its ghost cells reach, its
 * own images included. A destination buffer holds one dense subarray for each contact, in the order
 * of its rank's list, which any sender can work out. */
#include "planner/halo.h"

#include "core/error.h"
#include "core/lists.h"
#include "core/sizes.h"
#include "planner/pieces.h"

#include <string.h>

typedef struct {
    int peer;
    int64_t shift[WF_AXES]; /* added to the peer's indices, it gives this rank's */
    wf_region cells;        /* that this rank receives, in its own indices */
    int64_t offset, bytes;  /* of their subarray */
} contact;

typedef struct {
    contact *items;
    int64_t count, room;
    int64_t bytes;
} contact_list;

typedef struct {
    const wf_planner_input *input;
    const wf_halo *halo;
    const wf_layout *layout;
    const wf_axis_order *order;
    wefft_direction direction;
    int64_t shape[WF_AXES];
    int64_t element_bytes;
    wf_step *steps;
    int64_t piece_room;
    int64_t send_buffer_bytes;
} planning;

static wf_region shifted(const wf_region *region, const int64_t shift[WF_AXES], int sign) {
    wf_region moved = *region;
    for (int d = 0; d < WF_AXES; d++)
        moved.start[d] += sign * shift[d];
    return moved;
}

/* Cuts a subarray that is too large for one message, whatever its route. */
static wefft_status add_contact(const planning *self, contact whole, contact_list *list) {
    whole.bytes = wf_region_volume(&whole.cells) * self->element_bytes;
    int64_t limit = self->input->global->options.message_limit;
    if (whole.bytes > limit) {
        wf_message_cut cut = wf_cut_message(&whole.cells, self->order, whole.bytes, limit);
        for (int64_t i = 0; i < cut.parts; i++) {
            contact part = whole;
            part.cells = wf_region_part(&whole.cells, cut.axis, cut.parts, i);
            WF_TRY(add_contact(self, part, list));
        }
        return WEFFT_OK;
    }
    contact *items = wf_with_room(list->items, list->count, &list->room, sizeof *items);
    if (!items)
        return wf_out_of_memory("the schedule");
    list->items = items;
    whole.offset = list->bytes;
    list->bytes += wf_round_up(whole.bytes, WF_MESSAGE_ALIGNMENT);
    items[list->count++] = whole;
    return WEFFT_OK;
}

/* Forward a rank receives its ghost cells, and backward the own cells that are a peer's ghosts. */
static wefft_status list_image(const planning *self, int rank, const int64_t shift[WF_AXES],
                               contact_list *list) {
    wf_region mine = wf_layout_region(self->layout, self->shape, rank);
    wf_region reach = wf_region_widened(&mine, self->halo->width);
    wf_region whole = wf_region_whole(self->shape);
    wf_region seen = shifted(&reach, shift, -1);
    seen = wf_region_intersect(&seen, &whole);
    int *peers = NULL;
    int count = 0;
    wefft_status status = wf_layout_owners(self->layout, self->shape, &seen, &peers, &count);
    for (int i = 0; i < count && status == WEFFT_OK; i++) {
        wf_region theirs = wf_layout_region(self->layout, self->shape, peers[i]);
        theirs = shifted(&theirs, shift, 1);
        wf_region their_reach = wf_region_widened(&theirs, self->halo->width);
        contact met = {peers[i], .cells = self->direction == WEFFT_FORWARD
                                              ? wf_region_intersect(&reach, &theirs)
                                              : wf_region_intersect(&mine, &their_reach)};
        memcpy(met.shift, shift, sizeof met.shift);
        if (!wf_region_equal(&theirs, &mine))
            status = add_contact(self, met, list);
    }
    free(peers);
    return status;
}

/* Whatever the status, the caller frees the list's items. */
static wefft_status list_contacts(const planning *self, int rank, contact_list *list) {
    *list = (contact_list){0};
    wf_region mine = wf_layout_region(self->layout, self->shape, rank);
    if (wf_region_volume(&mine) == 0)
        return WEFFT_OK;
    wf_region reach = wf_region_widened(&mine, self->halo->width);
    wf_region images = {0};
    for (int d = 0; d < WF_AXES; d++) {
        bool wraps = wf_has_axis(self->halo->periodic, d);
        int64_t before = wraps ? wf_divide_up(wf_max(0, -reach.start[d]), self->shape[d]) : 0;
        images.start[d] = -before;
        images.count[d] =
            wraps ? before + wf_divide_up(reach.start[d] + reach.count[d], self->shape[d]) : 1;
    }
    for (int64_t i = 0; i < wf_region_volume(&images); i++) {
        int64_t shift[WF_AXES];
        for (int64_t d = WF_AXES - 1, rest = i; d >= 0; rest /= images.count[d--])
            shift[d] = (images.start[d] + rest % images.count[d]) * self->shape[d];
        WF_TRY(list_image(self, rank, shift, list));
    }
    return WEFFT_OK;
}

static wf_piece subarray_of(const planning *self, const contact *met, const wf_region *cells) {
    return (wf_piece){.view = wf_view_dense(cells, self->order),
                      .peer = self->input->rank,
                      .buffer = WF_DESTINATION_0,
                      .offset = met->offset,
                      .bytes = met->bytes};
}

static wefft_status add_piece(planning *self, int peer, const contact *theirs) {
    wf_sweep *sweep = &self->steps[0].sweep;
    wf_region cells = shifted(&theirs->cells, theirs->shift, -1);
    wf_piece piece = subarray_of(self, theirs, &cells);
    piece.peer = peer;
    piece.route = wf_route_to(self->input, peer);
    if (piece.route == WF_ROUTE_MESSAGE) {
        piece.buffer = WF_SEND_BUFFER;
        piece.offset = self->send_buffer_bytes;
        self->send_buffer_bytes += wf_round_up(piece.bytes, WF_MESSAGE_ALIGNMENT);
    }
    return wf_add_piece(sweep, &self->piece_room, &piece);
}

/* Contacts are mutual, so this rank's own name its receivers. */
static wefft_status plan_pieces(planning *self, const contact_list *mine) {
    wefft_status status = WEFFT_OK;
    for (int64_t i = 0; i < mine->count && status == WEFFT_OK; i++) {
        int peer = mine->items[i].peer;
        int64_t first = 0;
        while (mine->items[first].peer != peer)
            first++;
        if (first < i)
            continue;
        contact_list theirs;
        status = list_contacts(self, peer, &theirs);
        for (int64_t j = 0; j < theirs.count && status == WEFFT_OK; j++)
            if (theirs.items[j].peer == self->input->rank)
                status = add_piece(self, peer, &theirs.items[j]);
        free(theirs.items);
    }
    return status;
}

static wefft_status plan_receives(planning *self, const contact_list *mine) {
    wf_step *step = &self->steps[0];
    wf_sweep *gather = &self->steps[1].sweep;
    size_t receives = 0;
    for (int64_t i = 0; i < mine->count; i++)
        receives += mine->items[i].peer != self->input->rank;
    step->receives = calloc(receives + 1, sizeof *step->receives);
    gather->pieces = calloc((size_t)mine->count, sizeof *gather->pieces);
    if (!step->receives || !gather->pieces)
        return wf_out_of_memory("the schedule");
    for (const contact *met = mine->items; met < mine->items + mine->count; met++) {
        wf_piece subarray = gather->pieces[gather->piece_count++] =
            subarray_of(self, met, &met->cells);
        if (wf_route_to(self->input, met->peer) == WF_ROUTE_DIRECT)
            step->exposed |= 1U << step->destination;
        if (met->peer != self->input->rank)
            step->receives[step->receive_count++] =
                (wf_receive){.view = subarray.view,
                             .route = wf_route_to(self->input, met->peer),
                             .peer = met->peer,
                             .offset = subarray.offset,
                             .packed = subarray.view,
                             .bytes = subarray.bytes,
                             .verbatim = true,
                             .packed_buffer = WF_DESTINATION_0,
                             .packed_offset = subarray.offset};
    }
    return WEFFT_OK;
}

/* A chunk's pieces are worked on at once, so one is not added to cells that an earlier one of its
 * chunk has. */
static wefft_status cut_into_chunks(wf_sweep *sweep) {
    int64_t room = 0;
    wf_chunk *chunk = NULL;
    for (int64_t i = 0; i < sweep->piece_count; i++) {
        for (int64_t j = i - 1; sweep->flow == WF_ADDS && chunk && j >= chunk->first_piece; j--) {
            wf_region common =
                wf_region_intersect(&sweep->pieces[i].view.region, &sweep->pieces[j].view.region);
            chunk = wf_region_volume(&common) > 0 ? NULL : chunk;
        }
        if (!chunk) {
            chunk = wf_with_room(sweep->chunks, sweep->chunk_count, &room, sizeof *chunk);
            if (!chunk)
                return wf_out_of_memory("the schedule");
            sweep->chunks = chunk;
            chunk = &sweep->chunks[sweep->chunk_count++];
            *chunk = (wf_chunk){sweep->source.region, sweep->source.region, .first_piece = i};
        }
        chunk->piece_count++;
    }
    return WEFFT_OK;
}

static wefft_status plan_steps(planning *self, const contact_list *mine) {
    WF_TRY(plan_pieces(self, mine));
    WF_TRY(plan_receives(self, mine));
    WF_TRY(cut_into_chunks(&self->steps[0].sweep));
    return cut_into_chunks(&self->steps[1].sweep);
}

wefft_status wf_plan_halo(const wf_planner_input *input, wefft_direction direction,
                          wf_schedule *schedule) {
    const wf_global_plan *global = input->global;
    wefft_type type = global->problem.type[WEFFT_IN];
    planning self = {input,
                     &global->problem.halo,
                     &global->layout[WEFFT_IN],
                     &global->order[WEFFT_IN],
                     direction,
                     .element_bytes = wf_element_bytes(type),
                     .steps = schedule->steps};
    memcpy(self.shape, global->problem.shape[WEFFT_IN], sizeof self.shape);
    self.shape[WF_BATCH_AXIS] = input->fields;
    wf_sweep sweep = {.direction = direction,
                      .scale = 1,
                      .is_single = wf_is_single(type),
                      .source_type = type,
                      .target_type = type,
                      .source_buffer = WF_TO,
                      .source = input->view[WEFFT_IN]};
    double imbalance = wf_layout_imbalance(self.layout, self.shape);
    schedule->steps[0] = (wf_step){sweep,
                                   .is_exchange = true,
                                   .destination = WF_DESTINATION_0,
                                   .wire_order = *self.order,
                                   .send_slots = 1,
                                   .imbalance = imbalance};
    sweep.flow = direction == WEFFT_FORWARD ? WF_GATHERS : WF_ADDS;
    schedule->steps[1] = (wf_step){sweep, .destination = WF_TO, .imbalance = imbalance};
    schedule->step_count = 2;
    contact_list mine;
    wefft_status status = list_contacts(&self, input->rank, &mine);
    if (status == WEFFT_OK && mine.count > 0)
        status = plan_steps(&self, &mine);
    schedule->buffer_bytes[WF_DESTINATION_0] = mine.bytes;
    schedule->buffer_bytes[WF_SEND_BUFFER] = self.send_buffer_bytes;
    free(mine.items);
    return status;
}
