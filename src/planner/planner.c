/* From legs to one rank's steps: choosing the memory that holds the data between sweeps. */
#include "planner/planner.h"

#include "core/error.h"
#include "core/sizes.h"
#include "planner/exchange.h"

#include <stdlib.h>
#include <string.h>

/* Where the data is. */
typedef struct {
    wf_buffer buffer;
    wf_view view;
} place;

typedef struct {
    const wf_planner_input *input;
    wefft_side from_side, to_side;
    int leg_count;
    wf_leg legs[WF_MOST_LEGS];
    bool has_exchanges;
    int leg_into_target; /* the exchange that lands in the users' targets, or -1 */
    bool ends_coincide;  /* in place, and each element ends where it began */
} journey;

static bool keeps_form(const wf_problem *problem, wefft_side before, wefft_side after) {
    return before == after || problem->halved < 0;
}

static int64_t place_bytes(const journey *trip, const place *array, wefft_side side) {
    return wf_view_span(&array->view) * wf_element_bytes(trip->input->outline->problem.type[side]);
}

/* Exchanges depend on this alone, never on a rank's own arrays: peers must know the buffer. */
static wf_buffer other_landing(const journey *trip, int leg, wf_buffer current) {
    bool before_exchanges = trip->has_exchanges;
    for (int i = 0; i < leg; i++)
        before_exchanges &= !trip->legs[i].is_exchange;
    if (before_exchanges)
        return trip->legs[leg].is_exchange ? WF_LANDING_0 : WF_LANDING_1;
    return current == WF_LANDING_0 ? WF_LANDING_1 : WF_LANDING_0;
}

/* The user's target is free until the last sweep, and spares the first one a buffer. */
static bool borrow_target(const journey *trip, const wf_landing_rule *rule, place *next) {
    const wf_planner_input *input = trip->input;
    wefft_side side = trip->legs[0].target_side;
    place target = {WF_TO, input->view[trip->to_side]};
    if (input->outline->problem.in_place ||
        (trip->leg_into_target >= 0 && input->outline->itinerary.stage_count == 2))
        return false;
    if (!trip->has_exchanges) {
        if (!keeps_form(&input->outline->problem, side, trip->to_side))
            return false;
        *next = target;
        return true;
    }
    place dense = {WF_TO, wf_view_dense(&next->view.region, &rule->order)};
    if (wf_view_span(&target.view) != wf_region_volume(&target.view.region) ||
        place_bytes(trip, &dense, side) > place_bytes(trip, &target, trip->to_side))
        return false;
    *next = dense;
    return true;
}

static bool may_overwrite(const journey *trip, const place *source) {
    if (source->buffer != WF_FROM)
        return true;
    return trip->input->outline->problem.in_place && (trip->has_exchanges || trip->ends_coincide);
}

/* Where a leg that is not the last leaves its result. */
static place next_place(const journey *trip, int index, const wf_landing_rule *rule,
                        const place *source) {
    const wf_problem *problem = &trip->input->outline->problem;
    const wf_leg *leg = &trip->legs[index];
    if (!leg->is_exchange && keeps_form(problem, leg->source_side, leg->target_side) &&
        may_overwrite(trip, source))
        return *source;
    wf_region region =
        wf_layout_region(leg[1].layout, problem->shape[leg->target_side], trip->input->rank);
    place next = {other_landing(trip, index, source->buffer), wf_landing_view(rule, &region)};
    if (index == 0 && !leg->is_exchange)
        borrow_target(trip, rule, &next);
    return next;
}

static wefft_status store_locally(const journey *trip, const wf_leg *leg, const place *target,
                                  wf_sweep *sweep) {
    if (wf_region_volume(&sweep->source.region) == 0)
        return WEFFT_OK;
    sweep->chunks = malloc(sizeof *sweep->chunks);
    sweep->pieces = malloc(sizeof *sweep->pieces);
    if (!sweep->chunks || !sweep->pieces)
        return wf_out_of_memory("the schedule");
    sweep->chunk_count = 1;
    sweep->piece_count = 1;
    sweep->chunks[0] = (wf_chunk){sweep->source.region, target->view.region, 0, 1};
    sweep->pieces[0] = (wf_piece){.view = target->view,
                                  .route = WF_ROUTE_OWN,
                                  .peer = trip->input->rank,
                                  .buffer = target->buffer,
                                  .bytes = place_bytes(trip, target, leg->target_side)};
    sweep->in_place = sweep->source_buffer == target->buffer ||
                      (sweep->source_buffer == WF_FROM && target->buffer == WF_TO &&
                       trip->input->outline->problem.in_place);
    return WEFFT_OK;
}

static wf_sweep begin_sweep(const wf_problem *problem, const wf_leg *leg, const place *source,
                            wefft_direction direction) {
    wf_sweep sweep = {.pass_count = leg->pass_count,
                      .direction = direction,
                      .scale = 1,
                      .source_type = problem->type[leg->source_side],
                      .target_type = problem->type[leg->target_side],
                      .source_buffer = source->buffer,
                      .source = source->view,
                      .source_is_spare = source->buffer != WF_FROM || problem->in_place};
    memcpy(sweep.passes, leg->passes, sizeof sweep.passes);
    return sweep;
}

/* What a step can borrow of the user's target, which must hold no data and have no gaps. */
static int64_t idle_target_bytes(const journey *trip, const wf_step *step) {
    const wf_planner_input *input = trip->input;
    place target = {WF_TO, input->view[trip->to_side]};
    if (!input->traits.borrows_scratch || input->outline->problem.in_place ||
        step->sweep.source_buffer == WF_TO || step->landing == WF_TO ||
        wf_view_span(&target.view) != wf_region_volume(&target.view.region))
        return 0;
    return wf_max(0, place_bytes(trip, &target, trip->to_side) - WF_SCRATCH_ALIGNMENT);
}

static double imbalance_of(const wf_problem *problem, const wf_leg *leg) {
    wf_region whole = wf_region_whole(problem->shape[leg->source_side]);
    wf_region largest = wf_layout_largest(leg->layout, problem->shape[leg->source_side]);
    return (double)wf_region_volume(&largest) * leg->layout->ranks /
           (double)wf_region_volume(&whole);
}

/* Adds a leg's step, and moves *data to where it leaves the result. */
static wefft_status add_step(const journey *trip, int index, wefft_direction direction, place *data,
                             wf_schedule *schedule) {
    const wf_planner_input *input = trip->input;
    const wf_leg *leg = &trip->legs[index];
    wf_step *step = &schedule->steps[schedule->step_count++];
    step->sweep = begin_sweep(&input->outline->problem, leg, data, direction);
    step->is_exchange = leg->is_exchange;
    step->imbalance = imbalance_of(&input->outline->problem, leg);
    wf_landing_rule rule = {input->outline->order[trip->to_side],
                            wf_element_bytes(step->sweep.target_type), false};
    if (index + 1 < trip->leg_count && index != trip->leg_into_target) {
        rule = wf_landing_rule_for(input, &input->outline->order[trip->from_side], leg, leg + 1);
        *data = next_place(trip, index, &rule, data);
    } else {
        *data = (place){WF_TO, input->view[trip->to_side]};
    }
    step->landing = data->buffer;
    step->landing_view = data->view;
    step->sweep.free_scratch_bytes = idle_target_bytes(trip, step);
    if ((int)data->buffer < WF_LANDINGS)
        schedule->buffer_bytes[data->buffer] =
            wf_max(schedule->buffer_bytes[data->buffer], place_bytes(trip, data, leg->target_side));
    if (!leg->is_exchange)
        return store_locally(trip, leg, data, &step->sweep);
    return wf_plan_exchange(input, leg, leg + 1, &rule, step, schedule->buffer_bytes);
}

/* The sweeps after such an exchange work in place, and a mere copy is left out. */
static void land_in_target(journey *trip) {
    const wf_planner_input *input = trip->input;
    int last = trip->leg_count - 1;
    while (last >= 0 && !trip->legs[last].is_exchange)
        last--;
    if (last < 0 || input->outline->problem.in_place ||
        !keeps_form(&input->outline->problem, trip->legs[last].target_side, trip->to_side))
        return;
    bool is_copy = trip->legs[last + 1].pass_count == 0;
    if (input->reach < (is_copy ? WF_REACHES_TARGET_OF_COPY : WF_REACHES_TARGET))
        return;
    trip->leg_into_target = last;
    trip->leg_count -= is_copy;
}

static void outline_journey(const wf_planner_input *input, wefft_direction direction,
                            journey *trip) {
    const wf_problem *problem = &input->outline->problem;
    *trip = (journey){.input = input,
                      .from_side = direction == WEFFT_FORWARD ? WEFFT_IN : WEFFT_OUT,
                      .to_side = direction == WEFFT_FORWARD ? WEFFT_OUT : WEFFT_IN,
                      .has_exchanges = input->outline->itinerary.stage_count > 1,
                      .leg_into_target = -1};
    trip->leg_count = wf_outline_legs(input, direction, trip->legs);
    trip->ends_coincide = problem->in_place && problem->halved < 0 &&
                          wf_view_equal(&input->view[WEFFT_IN], &input->view[WEFFT_OUT]);
    land_in_target(trip);
    if (!problem->in_place || trip->leg_count > 1)
        return;
    /* A lone sweep in place would overwrite what it has yet to read, unless nothing moves. */
    const wf_leg *lone = &trip->legs[0];
    if (!trip->ends_coincide)
        trip->legs[trip->leg_count++] = (wf_leg){.layout = lone->layout,
                                                 .source_side = lone->target_side,
                                                 .target_side = lone->target_side};
    else if (lone->pass_count == 0)
        trip->leg_count = 0;
}

wefft_status wf_plan_schedule(const wf_planner_input *input, wefft_direction direction,
                              wf_schedule *schedule) {
    journey trip;
    outline_journey(input, direction, &trip);
    *schedule = (wf_schedule){.steps = calloc(WF_MOST_LEGS, sizeof *schedule->steps)};
    if (!schedule->steps)
        return wf_out_of_memory("the schedule");
    place data = {WF_FROM, input->view[trip.from_side]};
    for (int i = 0; i < trip.leg_count; i++)
        WF_TRY(add_step(&trip, i, direction, &data, schedule));
    /* The place of the scaling follows from the problem alone, as the same bits require. */
    for (int i = 0; i < schedule->step_count; i++)
        if (schedule->steps[i].sweep.pass_count > 0) {
            schedule->steps[i].sweep.scale = wf_problem_scale(&input->outline->problem, direction);
            break;
        }
    return WEFFT_OK;
}
