/* The cost model. A sweep overlaps the wire but for one chunk, and so does the last sweep but
 * for one section. */
#include "planner/cost_model.h"

#include "core/sizes.h"
#include "planner/exchange.h"
#include "planner/nodes.h"
#include "planner/overlap.h"
#include "planner/sections.h"
#include "planner/split.h"

#include <math.h>

/* A piece that is stored into a peer's memory, beside a message. */
static const double piece_cost = 0.1;

typedef struct {
    const wf_options *options;
    const wf_traits *traits;
    int ranks, node_size;
    double byte_seconds, wire_byte_seconds, message_seconds;
    bool shares_memory;       /* within a node */
    wf_array_type array_type; /* of the data at hand */
} model;

static double largest_bytes(const model *self, const wf_layout *layout) {
    wf_region largest = wf_layout_largest(layout, self->array_type.shape);
    return (double)wf_region_volume(&largest) * (double)wf_element_bytes(self->array_type.type);
}

static wf_prediction sum_of(wf_prediction a, wf_prediction b) {
    return (wf_prediction){a.total + b.total, a.sweeps + b.sweeps, a.messages + b.messages,
                           a.wire + b.wire};
}

/* What of rank 0's box stays in its node. */
typedef struct {
    double fraction, pieces;
} near_share;

static near_share share_in_node(const model *self, const wf_layout *from, const wf_layout *to) {
    wf_region first = wf_layout_region(from, self->array_type.shape, 0);
    near_share share = {0};
    for (int rank = 0; rank < self->node_size; rank++) {
        wf_region theirs = wf_layout_region(to, self->array_type.shape, rank);
        wf_region common = wf_region_intersect(&first, &theirs);
        share.fraction +=
            (double)wf_region_volume(&common) / fmax(1, (double)wf_region_volume(&first));
        share.pieces += wf_region_volume(&common) > 0;
    }
    return share;
}

/* Rank 0, which has the largest box, stands for all. */
static wf_prediction plain_exchange(const model *self, double sweep, const wf_layout *from,
                                    const wf_layout *to) {
    const int64_t *shape = self->array_type.shape;
    wf_region made = wf_layout_largest(from, shape);
    wf_region held = wf_layout_largest(to, shape);
    wf_region whole = wf_region_whole(shape);
    double peers = 1;
    for (int d = 0; d < WF_AXES; d++)
        peers *= (double)wf_divide_up(made.count[d], wf_max(1, held.count[d]));
    near_share near =
        self->node_size < self->ranks ? share_in_node(self, from, to) : (near_share){1, peers};
    double node_bytes = (double)wf_region_volume(&whole) * self->node_size / self->ranks *
                        (double)wf_element_bytes(self->array_type.type);
    double wire = node_bytes * fmax(0, 1 - near.fraction) * self->wire_byte_seconds;
    int chunks = wf_wanted_chunks(self->options, self->traits, from, to, &self->array_type);
    double stores = self->shares_memory ? near.pieces : fmin(1, near.pieces);
    double messages =
        (fmax(0, peers - stores) * chunks + stores * piece_cost) * self->message_seconds;
    double work = sweep + messages;
    return (wf_prediction){fmax(work, wire) + fmin(work, wire) / chunks, sweep, messages, wire};
}

static wf_prediction combined_exchange(const model *self, const wf_prediction *plain,
                                       const wf_aggregators *aggregators) {
    double copies = (largest_bytes(self, &aggregators->sending) +
                     largest_bytes(self, &aggregators->receiving)) *
                    self->byte_seconds;
    double sent = (double)wf_divide_up(aggregators->nodes, self->node_size);
    double inside = 2.0 * self->node_size * (self->shares_memory ? piece_cost : 1);
    double messages = (sent + inside) * self->message_seconds;
    return (wf_prediction){plain->sweeps + copies + messages + plain->wire, plain->sweeps + copies,
                           messages, plain->wire};
}

/* Takes the model's data through the distribution's axes, and returns the time of that. */
static double sweep_distribution(model *self, const wf_problem *problem,
                                 const wf_distribution *distribution) {
    double bytes = largest_bytes(self, &distribution->layout);
    for (int i = 0; i < distribution->axes.count; i++)
        wf_array_type_transform(problem, distribution->axes.axis[i], &self->array_type);
    return fmax(bytes, largest_bytes(self, &distribution->layout)) *
           wf_distribution_trips(distribution) * self->byte_seconds;
}

/* The part of the last distribution's sweep that fills the wait for the exchange before it. Fields
 * count as sections, even where they are groups. */
static double overlapped_time(const model *self, const wf_global_plan *global,
                              const wf_distribution *writer, const wf_array_type *array_type,
                              const wf_prediction *exchange, double sweep) {
    wf_axis_set whole = 0;
    for (const wf_distribution *distribution = writer; distribution <= writer + 1; distribution++)
        for (int i = 0; i < distribution->axes.count; i++)
            whole |= 1U << distribution->axes.axis[i];
    if (!wf_may_overlap(global, self->traits) || !writer->axes.count || !writer[1].axes.count)
        return 0;
    const wf_layout *from = &writer->layout, *to = &writer[1].layout;
    int chunks = wf_wanted_chunks(self->options, self->traits, from, to, array_type);
    wf_region held = wf_layout_largest(to, array_type->shape);
    int count =
        wf_section_count(wf_choose_sections(global, from, to, array_type, whole, chunks), &held);
    return fmin(sweep - sweep / count,
                fmax(0, exchange->wire - exchange->sweeps - exchange->messages));
}

static model model_of(const wf_global_plan *global, const wf_traits *traits, int node_size,
                      bool share_memory) {
    const wf_options *options = &global->options;
    const wf_problem *problem = &global->problem;
    model self = {
        options,
        traits,
        global->layout[WEFFT_IN].ranks,
        (int)wf_max(1, node_size),
        1e-6 / options->core_rate,
        (wf_narrows_wire(global) && !wf_is_single(problem->type[WEFFT_IN]) ? 5e-7 : 1e-6) /
            options->link_rate,
        1e-9 * options->message_time,
        share_memory,
        .array_type.type = problem->type[WEFFT_IN]};
    for (int d = 0; d < WF_AXES; d++)
        self.array_type.shape[d] =
            d == WF_BATCH_AXIS ? problem->batch : problem->shape[WEFFT_IN][d];
    return self;
}

wf_prediction wf_global_plan_for_nodes(wf_global_plan *global, const wf_traits *traits,
                                       int node_size, bool share_memory) {
    if (global->problem.halo.is_wanted)
        return (wf_prediction){0};
    if (global->split.first) {
        wf_global_plan matrix = wf_matrix_global_plan(global);
        wf_prediction prediction =
            wf_global_plan_for_nodes(&matrix, traits, node_size, share_memory);
        global->decomposition = matrix.decomposition;
        return prediction;
    }
    model self = model_of(global, traits, node_size, share_memory);
    wf_decomposition plain =
        wf_global_decomposition(global, node_size < self.ranks ? node_size : 0);
    wf_decomposition *decomposition = &global->decomposition;
    *decomposition = (wf_decomposition){.cost = plain.cost};
    double handshake = ceil(log2(self.ranks)) * self.message_seconds;
    wf_prediction prediction = {.total = handshake, .messages = handshake};
    /* Each axis may need a sweep, and a split line's chain has up to three beside its matrix's. */
    int room = WF_MOST_DISTRIBUTIONS - 2 - global->problem.ndim - (global->is_matrix ? 3 : 0);
    wf_prediction step = {0};
    for (const wf_distribution *distribution = plain.distributions;; distribution++) {
        wf_distribution *added = &decomposition->distributions[decomposition->distribution_count++];
        *added = *distribution;
        wf_array_type landed = self.array_type;
        double sweep = sweep_distribution(&self, &global->problem, distribution);
        if (distribution == &plain.distributions[plain.distribution_count - 1]) {
            if (distribution > plain.distributions)
                prediction.total -=
                    overlapped_time(&self, global, added - 1, &landed, &step, sweep);
            return sum_of(prediction, (wf_prediction){.total = sweep, .sweeps = sweep});
        }
        step = plain_exchange(&self, sweep, &distribution->layout, &distribution[1].layout);
        added->stays_in_nodes = share_memory && step.wire == 0;
        wf_aggregators aggregators;
        int wish = global->options.combine;
        if (room >= 2 && (wish == WF_SWITCH_AUTO ? share_memory : wish == WF_SWITCH_ON) &&
            wf_find_aggregators(&distribution->layout, &distribution[1].layout, node_size,
                                &aggregators)) {
            wf_prediction combined = combined_exchange(&self, &step, &aggregators);
            if (wish == WF_SWITCH_ON || combined.total < step.total) {
                decomposition->distributions[decomposition->distribution_count++] =
                    (wf_distribution){.layout = aggregators.sending};
                decomposition->distributions[decomposition->distribution_count++] =
                    (wf_distribution){.layout = aggregators.receiving};
                room -= 2;
                step = combined;
            }
        }
        prediction = sum_of(prediction, step);
    }
}
