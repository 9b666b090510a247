/* The pieces and receives of an exchange. Sender and receiver cut a subarray into chunks and
 * messages by the same functions, so they agree without talking. */
#include "planner/exchange.h"

#include "core/error.h"
#include "core/lists.h"
#include "core/sizes.h"
#include "planner/pieces.h"
#include "planner/sections.h"

#include <stdlib.h>

enum { MOST_AUTO_CHUNKS = 32 };

/* Under memory=low, the send buffer holds two small chunks. */
enum { MOST_LOW_MEMORY_CHUNKS = 64, LEAST_LOW_MEMORY_CHUNK_BYTES = 64 << 10, LOW_MEMORY_SLOTS = 2 };

typedef struct {
    const wf_planner_input *input;
    const wf_layout *from, *to;
    const int64_t *shape;
    const wf_destination_rule *rule;
    wf_axis_set swept;
    int chunks;          /* where the sender's region has room for them */
    bool is_from_source; /* messages are sent without being stored */
    wf_step *step;
    int64_t piece_room, receive_room;
    int64_t slot_bytes;           /* used so far by the chunk at hand */
    int64_t receive_buffer_bytes; /* used so far */
} exchange;

/* Part of one sender's chunk that goes to one receiver. */
typedef struct {
    wf_region region;
    wf_view destination; /* the receiver's array; of a message for its target, only the region */
    wf_route route;
    int peer, chunk;
} subarray;

typedef wefft_status (*subarray_handler)(exchange *state, const subarray *part);

/* As the receiver sees it. */
static wf_route route_with(const exchange *state, int peer) {
    const wf_planner_input *input = state->input;
    bool stores_nothing = state->is_from_source && state->chunks == 1 && input->direct_count == 0;
    return stores_nothing ? WF_ROUTE_MESSAGE : wf_route_to(input, peer);
}

static wf_view destination_of(const exchange *state, int peer, wf_route route) {
    const wf_planner_input *input = state->input;
    if (peer == input->rank)
        return state->step->destination_view;
    if (route == WF_ROUTE_DIRECT && state->step->destination == WF_TO) {
        wf_view view = input->direct_views[wf_direct_index(input, peer)]
                                          [wf_side_after(state->step->sweep.direction)];
        view.region.count[WF_BATCH_AXIS] = input->fields;
        return view;
    }
    wf_region theirs = wf_layout_region(state->to, state->shape, peer);
    return wf_destination_view(state->rule, &theirs);
}

int wf_wanted_chunks(const wf_options *options, const wf_traits *traits, const wf_layout *from,
                     const wf_layout *to, const wf_array_type *array_type) {
    if (options->chunks > 0)
        return options->chunks;
    wf_region made = wf_layout_largest(from, array_type->shape);
    wf_region held = wf_layout_largest(to, array_type->shape);
    wf_region typical = wf_region_intersect(&made, &held);
    int64_t bytes = wf_region_volume(&typical) * wf_element_bytes(array_type->type);
    int64_t swept_bytes = wf_region_volume(&made) * wf_element_bytes(array_type->type);
    if (options->saves_memory)
        return (int)wf_max(
            1, wf_min(MOST_LOW_MEMORY_CHUNKS, swept_bytes / LEAST_LOW_MEMORY_CHUNK_BYTES));
    int64_t chunks = wf_min(bytes / wf_max(1, traits->least_chunk_bytes),
                            swept_bytes / wf_max(1, traits->least_swept_bytes));
    return (int)wf_max(1, wf_min(MOST_AUTO_CHUNKS, chunks));
}

/* Chunks follow the destination array's order, which keeps their messages contiguous. */
static wf_chunk_cut cut_of(const exchange *state, const wf_region *sender, int chunks) {
    return wf_cut_chunks(state->rule->sections, sender, &state->rule->order, state->swept, chunks);
}

/* Stores gain nothing by chunks, unless their reader begins early. */
static int chunks_on_route(const exchange *state, wf_route route) {
    return route == WF_ROUTE_MESSAGE || state->rule->sections.thickness > 0 ? state->chunks : 1;
}

/* Whether a message is laid out as in the destination array, padding included. */
static bool mirrors_destination(const exchange *state, const subarray *part) {
    return state->step->destination != WF_TO && !state->is_from_source &&
           wf_destination_is_contiguous(state->rule, &part->destination.region, &part->region);
}

/* How the subarray is stored, or how it travels. */
static wf_view stored_view(const exchange *state, const subarray *part) {
    if (part->route == WF_ROUTE_MESSAGE && !mirrors_destination(state, part))
        return wf_view_dense(&part->region, &state->step->wire_order);
    return wf_view_narrow(&part->destination, &part->region);
}

static int64_t stored_bytes(const exchange *state, const subarray *part) {
    wf_view view = stored_view(state, part);
    return wf_view_span(&view) * state->rule->element_bytes;
}

static int64_t destination_offset(const exchange *state, const subarray *part) {
    return (wf_view_offset(&part->destination, &part->region) +
            wf_section_shift(state->rule->sections, &part->destination, &part->region)) *
           state->rule->element_bytes;
}

/* Passes the subarray on, in parts where it is too large for one message. */
static wefft_status hand_over(exchange *state, const subarray *whole, subarray_handler handle) {
    int64_t bytes = stored_bytes(state, whole);
    int64_t limit = state->input->global->options.message_limit;
    if (bytes == 0)
        return WEFFT_OK;
    if (whole->route != WF_ROUTE_MESSAGE || bytes <= limit)
        return handle(state, whole);
    wf_message_cut cut = wf_cut_message(&whole->region, &state->rule->order, bytes, limit);
    for (int64_t i = 0; i < cut.parts; i++) {
        subarray part = *whole;
        part.region = wf_region_part(&whole->region, cut.axis, cut.parts, i);
        WF_TRY(hand_over(state, &part, handle));
    }
    return WEFFT_OK;
}

/* Likewise, for each of the receiver's sections. */
static wefft_status hand_over_sections(exchange *state, const subarray *whole,
                                       subarray_handler handle) {
    wf_sections sections = state->rule->sections;
    const wf_region *destination = &whole->destination.region;
    for (int i = 0; i < wf_section_count(sections, destination); i++) {
        subarray part = *whole;
        wf_region section = wf_section_of(sections, destination, i);
        part.region = wf_region_intersect(&whole->region, &section);
        if (wf_region_volume(&part.region) > 0)
            WF_TRY(hand_over(state, &part, handle));
    }
    return WEFFT_OK;
}

static wefft_status add_piece(exchange *state, const subarray *part) {
    wf_sweep *sweep = &state->step->sweep;
    wf_piece piece = {.view = stored_view(state, part),
                      .route = part->route,
                      .peer = part->peer,
                      .buffer = state->step->destination,
                      .offset = destination_offset(state, part),
                      .bytes = stored_bytes(state, part)};
    if (part->route == WF_ROUTE_MESSAGE && state->is_from_source) {
        piece.view = wf_view_narrow(&sweep->source, &part->region);
        piece.route = WF_ROUTE_SOURCE;
        piece.buffer = sweep->source_buffer;
        piece.offset = wf_view_offset(&sweep->source, &part->region) * state->rule->element_bytes;
    } else if (part->route == WF_ROUTE_MESSAGE) {
        piece.buffer = WF_SEND_BUFFER;
        piece.offset = state->slot_bytes;
        state->slot_bytes += wf_round_up(piece.bytes, WF_MESSAGE_ALIGNMENT);
    }
    return wf_add_piece(sweep, &state->piece_room, &piece);
}

static wefft_status add_receive(exchange *state, const subarray *part) {
    wf_step *step = state->step;
    wf_receive *receives =
        wf_with_room(step->receives, step->receive_count, &state->receive_room, sizeof *receives);
    if (!receives)
        return wf_out_of_memory("the schedule");
    step->receives = receives;
    wf_receive *receive = &receives[step->receive_count++];
    *receive = (wf_receive){.view = wf_view_narrow(&part->destination, &part->region),
                            .route = part->route,
                            .peer = part->peer,
                            .chunk = part->chunk,
                            .offset = destination_offset(state, part),
                            .packed = stored_view(state, part),
                            .bytes = stored_bytes(state, part),
                            .packed_buffer = step->destination,
                            .packed_offset = destination_offset(state, part)};
    step->exposed |= (wf_buffer_set)(part->route == WF_ROUTE_DIRECT) << step->destination;
    if (part->route != WF_ROUTE_MESSAGE)
        return WEFFT_OK;
    receive->verbatim = wf_view_equal(&receive->packed, &receive->view) &&
                        !(step->destination == WF_TO && state->input->unpacks_into_target);
    if (!receive->verbatim && state->input->capabilities.uses_receive_buffer) {
        receive->packed_buffer = WF_RECEIVE_BUFFER;
        receive->packed_offset = state->receive_buffer_bytes;
        state->receive_buffer_bytes += wf_round_up(receive->bytes, WF_MESSAGE_ALIGNMENT);
    }
    return WEFFT_OK;
}

/* Each rank begins with the peer after itself, so that no peer is everyone's first. */
static wefft_status add_chunk(exchange *state, const wf_region *target, int chunk, const int *peers,
                              int peer_count) {
    int first = 0;
    while (first < peer_count && peers[first] <= state->input->rank)
        first++;
    for (int i = 0; i < peer_count; i++) {
        int peer = peers[(first + i) % peer_count];
        wf_route route = route_with(state, peer);
        wf_view destination = destination_of(state, peer, route);
        subarray part = {wf_region_intersect(target, &destination.region), destination, route, peer,
                         chunk};
        WF_TRY(hand_over_sections(state, &part, add_piece));
    }
    return WEFFT_OK;
}

static wefft_status add_whole_chunk(exchange *state, const wf_region *target, int chunk) {
    subarray whole = {*target, wf_view_dense(target, &state->step->wire_order), WF_ROUTE_MESSAGE,
                      state->input->rank, chunk};
    return add_piece(state, &whole);
}

/* A rank's first chunk is its largest, and so is a grid's first rank, but for a granule's rest. */
static int64_t largest_whole_chunk(const exchange *state) {
    int64_t volume = 0;
    int ranks = state->from->regions || state->from->granule ? state->from->ranks : 1;
    for (int rank = 0; rank < ranks; rank++) {
        wf_region theirs = wf_layout_region(state->from, state->shape, rank);
        wf_chunk_cut cut = cut_of(state, &theirs, state->chunks);
        wf_region first = wf_chunk_region(&cut, &theirs, 0);
        volume = wf_max(volume, wf_region_volume(&first));
    }
    return wf_round_up(volume * state->rule->element_bytes, WF_MESSAGE_ALIGNMENT);
}

/* Moves each chunk's messages to its slot, and returns the send buffer's size. */
static int64_t assign_slots(const wf_planner_input *input, wf_step *step, int64_t slot_bytes) {
    wf_sweep *sweep = &step->sweep;
    int slots = input->global->options.saves_memory ? LOW_MEMORY_SLOTS : WF_MOST_SEND_SLOTS;
    step->send_slots = (int)wf_min(slots, sweep->chunk_count);
    for (int c = 0; c < sweep->chunk_count; c++)
        for (int64_t i = 0; i < sweep->chunks[c].piece_count; i++) {
            wf_piece *piece = &sweep->pieces[sweep->chunks[c].first_piece + i];
            if (piece->route == WF_ROUTE_MESSAGE)
                piece->offset += c % step->send_slots * slot_bytes;
        }
    return step->send_slots * slot_bytes;
}

static wefft_status plan_pieces(exchange *state, const wf_region *mine, const int *peers,
                                int peer_count, int64_t *send_buffer_bytes) {
    wf_sweep *sweep = &state->step->sweep;
    if (peer_count == 0)
        return WEFFT_OK;
    bool is_whole = state->input->capabilities.packs_whole_chunks;
    int wanted = is_whole ? state->chunks : 1;
    for (int i = 0; i < peer_count; i++)
        wanted = (int)wf_max(wanted, chunks_on_route(state, route_with(state, peers[i])));
    wf_chunk_cut cut = cut_of(state, mine, wanted);
    int count = cut.count;
    sweep->chunks = calloc((size_t)count, sizeof *sweep->chunks);
    if (!sweep->chunks)
        return wf_out_of_memory("the schedule");
    sweep->chunk_count = count;
    int64_t largest_slot = is_whole ? largest_whole_chunk(state) : 0;
    for (int c = 0; c < count; c++) {
        wf_chunk *chunk = &sweep->chunks[c];
        chunk->source = chunk->target = wf_chunk_region(&cut, mine, c);
        for (int d = 0; d < WF_AXES; d++)
            if (wf_has_axis(state->swept, d))
                chunk->source.count[d] = sweep->source.region.count[d];
        chunk->first_piece = sweep->piece_count;
        state->slot_bytes = 0;
        WF_TRY(is_whole ? add_whole_chunk(state, &chunk->target, c)
                        : add_chunk(state, &chunk->target, c, peers, peer_count));
        chunk->piece_count = sweep->piece_count - chunk->first_piece;
        largest_slot = wf_max(largest_slot, state->slot_bytes);
    }
    *send_buffer_bytes =
        wf_max(*send_buffer_bytes, assign_slots(state->input, state->step, largest_slot));
    return WEFFT_OK;
}

/* A direct peer's subarray is one receive, however its sweep is cut, unless there are sections. */
static wefft_status plan_receives(exchange *state, const wf_region *mine, const int *peers,
                                  int peer_count) {
    wf_view destination = state->step->destination_view;
    for (int c = 0, most = 1; c < most; c++)
        for (int i = 0; i < peer_count; i++) {
            wf_route route = route_with(state, peers[i]);
            wf_region theirs = wf_layout_region(state->from, state->shape, peers[i]);
            wf_chunk_cut cut = cut_of(state, &theirs, chunks_on_route(state, route));
            if (route == WF_ROUTE_OWN || c >= cut.count)
                continue;
            most = (int)wf_max(most, cut.count);
            wf_region sent = wf_chunk_region(&cut, &theirs, c);
            subarray part = {wf_region_intersect(&sent, mine), destination, route, peers[i], c};
            WF_TRY(hand_over_sections(state, &part, add_receive));
        }
    return WEFFT_OK;
}

/* A sweep reorders as it stores. Without one, either end's datatype can. */
static wf_axis_order wire_order(const exchange *state) {
    const wf_global_plan *global = state->input->global;
    wefft_direction direction = state->step->sweep.direction;
    if (state->is_from_source && global->options.reordering[direction] == WF_REORDER_IN_RECEIVE)
        return global->order[wf_side_before(direction)];
    return state->rule->order;
}

/* The view of the destination array does not span them all. */
static void make_room_for_sections(const wf_destination_rule *rule, wf_step *step, int64_t *bytes) {
    const wf_view *view = &step->destination_view;
    step->sections = rule->sections;
    if (rule->sections.thickness > 0 && wf_region_volume(&view->region) > 0)
        bytes[step->destination] =
            wf_max(bytes[step->destination], wf_section_count(rule->sections, &view->region) *
                                                 wf_section_stride(rule->sections, view) *
                                                 rule->element_bytes);
}

wefft_status wf_plan_exchange(const wf_planner_input *input, const wf_fused_step *writer,
                              const wf_fused_step *reader, const wf_destination_rule *rule,
                              wf_step *step, int64_t buffer_bytes[WF_WORKSPACE_BUFFERS]) {
    exchange state = {.input = input,
                      .from = writer->layout,
                      .to = reader->layout,
                      .shape = writer->target.shape,
                      .rule = rule,
                      .swept = wf_sweep_axes(&step->sweep),
                      .is_from_source = input->capabilities.sends_from_source &&
                                        writer->pass_count == 0 && !writer->has_pointwise &&
                                        writer->source.type == writer->target.type &&
                                        step->sweep.source_buffer == WF_FROM,
                      .step = step};
    const wf_options *options = &input->global->options;
    /* Messages from the source have no work to overlap, aggregators send one to each node, and a
     * round is a chunk itself. */
    bool is_single_chunk =
        (state.is_from_source && !options->chunks) || state.from->is_bundled || input->in_rounds;
    state.chunks = is_single_chunk ? 1
                                   : wf_wanted_chunks(options, &input->traits, state.from, state.to,
                                                      &writer->target);
    step->wire_order = wire_order(&state);
    make_room_for_sections(rule, step, buffer_bytes);
    wf_region made = wf_layout_region(state.from, state.shape, input->rank);
    wf_region wanted = wf_layout_region(state.to, state.shape, input->rank);
    int *receivers = NULL;
    int *senders = NULL;
    int count = 0;
    wefft_status status = wf_layout_owners(state.to, state.shape, &made, &receivers, &count);
    if (status == WEFFT_OK)
        status = plan_pieces(&state, &made, receivers, count, &buffer_bytes[WF_SEND_BUFFER]);
    if (status == WEFFT_OK)
        status = wf_layout_owners(state.from, state.shape, &wanted, &senders, &count);
    if (status == WEFFT_OK && !input->capabilities.packs_whole_chunks)
        status = plan_receives(&state, &wanted, senders, count);
    buffer_bytes[WF_RECEIVE_BUFFER] =
        wf_max(buffer_bytes[WF_RECEIVE_BUFFER], state.receive_buffer_bytes);
    free(receivers);
    free(senders);
    return status;
}
