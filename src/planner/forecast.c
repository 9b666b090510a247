/* The cost model. A sweep overlaps the wire but for one chunk, and so does the last sweep but
 * for one section. */
#include "planner/forecast.h"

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
    bool shares_memory; /* within a node */
    wf_form form;       /* of the data at hand */
} model;

static double largest_bytes(const model *self, const wf_layout *layout) {
    wf_region largest = wf_layout_largest(layout, self->form.shape);
    return (double)wf_region_volume(&largest) * (double)wf_element_bytes(self->form.type);
}

static wf_forecast sum_of(wf_forecast a, wf_forecast b) {
    return (wf_forecast){a.total + b.total, a.sweeps + b.sweeps, a.messages + b.messages,
                         a.wire + b.wire};
}

/* What of rank 0's box stays in its node. */
typedef struct {
    double fraction, pieces;
} near_share;

static near_share share_in_node(const model *self, const wf_layout *from, const wf_layout *to) {
    wf_region first = wf_layout_region(from, self->form.shape, 0);
    near_share share = {0};
    for (int rank = 0; rank < self->node_size; rank++) {
        wf_region theirs = wf_layout_region(to, self->form.shape, rank);
        wf_region common = wf_region_intersect(&first, &theirs);
        share.fraction +=
            (double)wf_region_volume(&common) / fmax(1, (double)wf_region_volume(&first));
        share.pieces += wf_region_volume(&common) > 0;
    }
    return share;
}

/* Rank 0, which has the largest box, stands for all. */
static wf_forecast plain_exchange(const model *self, double sweep, const wf_layout *from,
                                  const wf_layout *to) {
    const int64_t *shape = self->form.shape;
    wf_region made = wf_layout_largest(from, shape);
    wf_region held = wf_layout_largest(to, shape);
    wf_region whole = wf_region_whole(shape);
    double peers = 1;
    for (int d = 0; d < WF_AXES; d++)
        peers *= (double)wf_divide_up(made.count[d], wf_max(1, held.count[d]));
    near_share near =
        self->node_size < self->ranks ? share_in_node(self, from, to) : (near_share){1, peers};
    double node_bytes = (double)wf_region_volume(&whole) * self->node_size / self->ranks *
                        (double)wf_element_bytes(self->form.type);
    double wire = node_bytes * fmax(0, 1 - near.fraction) * self->wire_byte_seconds;
    int chunks = wf_wanted_chunks(self->options, self->traits, from, to, &self->form);
    double stores = self->shares_memory ? near.pieces : fmin(1, near.pieces);
    double messages =
        (fmax(0, peers - stores) * chunks + stores * piece_cost) * self->message_seconds;
    double work = sweep + messages;
    return (wf_forecast){fmax(work, wire) + fmin(work, wire) / chunks, sweep, messages, wire};
}

static wf_forecast combined_exchange(const model *self, const wf_forecast *plain,
                                     const wf_couriers *couriers) {
    double copies =
        (largest_bytes(self, &couriers->sending) + largest_bytes(self, &couriers->receiving)) *
        self->byte_seconds;
    double sent = (double)wf_divide_up(couriers->nodes, self->node_size);
    double inside = 2.0 * self->node_size * (self->shares_memory ? piece_cost : 1);
    double messages = (sent + inside) * self->message_seconds;
    return (wf_forecast){plain->sweeps + copies + messages + plain->wire, plain->sweeps + copies,
                         messages, plain->wire};
}

/* Takes the model's data through the stage's axes, and returns the time of that. */
static double sweep_stage(model *self, const wf_problem *problem, const wf_stage *stage) {
    double bytes = largest_bytes(self, &stage->layout);
    for (int i = 0; i < stage->axes.count; i++)
        wf_form_transform(problem, stage->axes.axis[i], &self->form);
    return fmax(bytes, largest_bytes(self, &stage->layout)) * wf_stage_trips(stage) *
           self->byte_seconds;
}

/* The part of the last stage's sweep that fills the wait for the exchange before it. Fields count
 * as sections, even where they are groups. */
static double overlapped_time(const model *self, const wf_outline *outline, const wf_stage *writer,
                              const wf_form *form, const wf_forecast *exchange, double sweep) {
    wf_axis_set whole = 0;
    for (const wf_stage *stage = writer; stage <= writer + 1; stage++)
        for (int i = 0; i < stage->axes.count; i++)
            whole |= 1U << stage->axes.axis[i];
    if (!wf_may_overlap(outline, self->traits) || !writer->axes.count || !writer[1].axes.count)
        return 0;
    const wf_layout *from = &writer->layout, *to = &writer[1].layout;
    int chunks = wf_wanted_chunks(self->options, self->traits, from, to, form);
    wf_region held = wf_layout_largest(to, form->shape);
    int count = wf_section_count(wf_choose_sections(outline, from, to, form, whole, chunks), &held);
    return fmin(sweep - sweep / count,
                fmax(0, exchange->wire - exchange->sweeps - exchange->messages));
}

static model model_of(const wf_outline *outline, const wf_traits *traits, int node_size,
                      bool share_memory) {
    const wf_options *options = &outline->options;
    const wf_problem *problem = &outline->problem;
    model self = {
        options,
        traits,
        outline->layout[WEFFT_IN].ranks,
        (int)wf_max(1, node_size),
        1e-6 / options->core_rate,
        (wf_narrows_wire(outline) && !wf_is_single(problem->type[WEFFT_IN]) ? 5e-7 : 1e-6) /
            options->link_rate,
        1e-9 * options->message_time,
        share_memory,
        .form.type = problem->type[WEFFT_IN]};
    for (int d = 0; d < WF_AXES; d++)
        self.form.shape[d] = d == WF_BATCH_AXIS ? problem->batch : problem->shape[WEFFT_IN][d];
    return self;
}

wf_forecast wf_outline_for_nodes(wf_outline *outline, const wf_traits *traits, int node_size,
                                 bool share_memory) {
    if (outline->problem.halo.is_wanted)
        return (wf_forecast){0};
    if (outline->split.first) {
        wf_outline matrix = wf_matrix_outline(outline);
        wf_forecast forecast = wf_outline_for_nodes(&matrix, traits, node_size, share_memory);
        outline->itinerary = matrix.itinerary;
        return forecast;
    }
    model self = model_of(outline, traits, node_size, share_memory);
    wf_itinerary plain = wf_outline_itinerary(outline, node_size < self.ranks ? node_size : 0);
    wf_itinerary *itinerary = &outline->itinerary;
    *itinerary = (wf_itinerary){.cost = plain.cost};
    double handshake = ceil(log2(self.ranks)) * self.message_seconds;
    wf_forecast forecast = {.total = handshake, .messages = handshake};
    /* Each axis may need a sweep, and a split line's chain has up to three beside its matrix's. */
    int room = WF_MOST_STAGES - 2 - outline->problem.ndim - (outline->is_matrix ? 3 : 0);
    wf_forecast step = {0};
    for (const wf_stage *stage = plain.stages;; stage++) {
        wf_stage *added = &itinerary->stages[itinerary->stage_count++];
        *added = *stage;
        wf_form landed = self.form;
        double sweep = sweep_stage(&self, &outline->problem, stage);
        if (stage == &plain.stages[plain.stage_count - 1]) {
            if (stage > plain.stages)
                forecast.total -= overlapped_time(&self, outline, added - 1, &landed, &step, sweep);
            return sum_of(forecast, (wf_forecast){.total = sweep, .sweeps = sweep});
        }
        step = plain_exchange(&self, sweep, &stage->layout, &stage[1].layout);
        added->stays_in_nodes = share_memory && step.wire == 0;
        wf_couriers couriers;
        int wish = outline->options.combine;
        if (room >= 2 && (wish == WF_SWITCH_AUTO ? share_memory : wish == WF_SWITCH_ON) &&
            wf_find_couriers(&stage->layout, &stage[1].layout, node_size, &couriers)) {
            wf_forecast combined = combined_exchange(&self, &step, &couriers);
            if (wish == WF_SWITCH_ON || combined.total < step.total) {
                itinerary->stages[itinerary->stage_count++] =
                    (wf_stage){.layout = couriers.sending};
                itinerary->stages[itinerary->stage_count++] =
                    (wf_stage){.layout = couriers.receiving};
                room -= 2;
                step = combined;
            }
        }
        forecast = sum_of(forecast, step);
    }
}
