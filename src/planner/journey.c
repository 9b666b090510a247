/* From legs to one rank's steps: choosing the memory that holds the data between sweeps. */
#include "planner/journey.h"

#include "core/error.h"
#include "core/sizes.h"
#include "planner/exchange.h"
#include "planner/overlap.h"
#include "planner/steps.h"

typedef struct {
    const wf_planner_input *input;
    wf_job job;
    wefft_side from_side, to_side;
    wf_ending ending;
    bool begins_in_workspace;
    int leg_count; /* a job that ends in the workspace has one more, which stands for the next */
    wf_leg legs[WF_MOST_LEGS];
    bool has_exchanges;
    int leg_into_target; /* the exchange that lands in the users' targets, or -1 */
    bool is_in_place;    /* the target is the source, which may be overwritten */
    bool ends_coincide;  /* and each element ends where it began */
    bool target_is_free; /* until the last sweep */
} journey;

static bool has_final_form(const journey *trip, const wf_form *form) {
    wf_form final = wf_form_of_side(trip->input, trip->to_side);
    return wf_form_equal(form, &final);
}

static wf_location target_of(const journey *trip) {
    return (wf_location){WF_TO, trip->input->view[trip->to_side]};
}

/* The bytes of the user's target that can hold something else: none, if it has gaps. */
static int64_t free_target_bytes(const journey *trip) {
    wf_location target = target_of(trip);
    if (!trip->target_is_free ||
        wf_view_span(&target.view) != wf_region_volume(&target.view.region))
        return 0;
    return wf_location_bytes(&target, trip->input->outline->problem.type[trip->to_side]);
}

/* Peers must know an exchange's buffer, but where a rank's first sweeps leave the data depends on
 * its own arrays. So those count back from the first exchange, which lands in WF_LANDING_0. */
static wf_buffer other_landing(const journey *trip, int leg, wf_buffer current) {
    int first = 0;
    while (first < trip->leg_count && !trip->legs[first].is_exchange)
        first++;
    if (!trip->has_exchanges || leg > first || trip->begins_in_workspace)
        return current == WF_LANDING_0 ? WF_LANDING_1 : WF_LANDING_0;
    int moves = 0;
    for (int i = leg + 1; i <= first; i++)
        moves += i == first || !wf_leg_keeps_form(&trip->legs[i]);
    return moves % 2 ? WF_LANDING_1 : WF_LANDING_0;
}

/* The user's target spares the first sweep a buffer. */
static void borrow_target(const journey *trip, const wf_landing_rule *rule, wf_location *next) {
    const wf_form *form = &trip->legs[0].target;
    wf_location dense = {WF_TO, wf_view_dense(&next->view.region, &rule->order)};
    if (!trip->target_is_free ||
        (trip->leg_into_target >= 0 && trip->input->outline->itinerary.stage_count == 2))
        return;
    if (!trip->has_exchanges && has_final_form(trip, form))
        *next = target_of(trip);
    else if (trip->has_exchanges &&
             wf_location_bytes(&dense, form->type) <= free_target_bytes(trip))
        *next = dense;
}

static bool may_overwrite(const journey *trip, const wf_location *source) {
    return source->buffer != WF_FROM ||
           (trip->is_in_place && (trip->has_exchanges || trip->ends_coincide));
}

static bool stores_densely(const journey *trip, int index) {
    return trip->ending == WF_DENSE_IN_WORKSPACE && index + 1 == trip->leg_count;
}

/* Where a leg leaves its result for the next. */
static wf_location next_place(const journey *trip, int index, const wf_landing_rule *rule,
                              const wf_location *source) {
    const wf_leg *leg = &trip->legs[index];
    if (!leg->is_exchange && wf_leg_keeps_form(leg) && may_overwrite(trip, source) &&
        !stores_densely(trip, index))
        return *source;
    wf_region region = wf_layout_region(leg[1].layout, leg->target.shape, trip->input->rank);
    wf_location next = {other_landing(trip, index, source->buffer), wf_landing_view(rule, &region)};
    if (index == 0 && !leg->is_exchange)
        borrow_target(trip, rule, &next);
    return next;
}

wf_turn wf_turn_of(const wf_planner_input *input, wf_job job, const wf_leg *leg) {
    wf_turn turn = {.happens = true,
                    .passes_before = leg->passes_before_turn,
                    .scale = leg->scale_after_turn,
                    .whole = job.whole,
                    .factor = input->view[wf_side_after(job.direction)]};
    turn.factor.stride[WF_BATCH_AXIS] = 0;
    return turn;
}

/* A split line's matrix is transposed by the pass with the twiddle, which on the host keeps that
 * pass from loading or storing through a stage anyway. */
static wefft_side side_of_matrix(const journey *trip, int index) {
    for (const wf_leg *leg = trip->legs; leg <= trip->legs + index; leg++)
        if (leg->pass_count > 0 && leg->passes[0].twiddle.order)
            return trip->to_side;
    return trip->from_side;
}

/* A pass along the fastest axis changes the order for free, whereas a last sweep of planes would
 * gather them across the source's fastest axis. So such an exchange lands in the target's order. */
static const wf_axis_order *base_order(const journey *trip, int index) {
    const wf_axis_order *orders = trip->input->outline->order;
    if (trip->input->outline->is_matrix)
        return &orders[side_of_matrix(trip, index)];
    const wf_leg *leg = &trip->legs[index];
    int fastest = orders[trip->from_side].axis[WF_AXES - 1];
    bool reorders = trip->input->traits.pads_landings && leg->is_exchange && leg->pass_count == 1 &&
                    leg->passes[0].axis == fastest && index + 2 == trip->leg_count &&
                    leg[1].pass_count > 1;
    return &orders[reorders ? trip->to_side : trip->from_side];
}

/* Adds a leg's step, and moves *data to where it leaves the result. */
static wefft_status add_step(const journey *trip, int index, wf_location *data,
                             wf_schedule *schedule) {
    const wf_planner_input *input = trip->input;
    const wf_leg *leg = &trip->legs[index];
    wf_location source = *data;
    bool is_last = index + 1 == trip->leg_count && trip->ending == WF_IN_TARGET;
    wf_landing_rule rule = {input->outline->order[trip->to_side],
                            .element_bytes = wf_element_bytes(leg->target.type)};
    if (!is_last && index != trip->leg_into_target) {
        if (!stores_densely(trip, index))
            rule = wf_landing_rule_for(input, base_order(trip, index), leg, leg + 1);
        if (leg->is_exchange && index + 2 == trip->leg_count && trip->ending == WF_IN_TARGET &&
            trip->leg_into_target < 0)
            rule.sections = wf_sections_for(input, leg, leg + 1);
        *data = next_place(trip, index, &rule, data);
    } else {
        *data = target_of(trip);
    }
    wf_step *step = wf_begin_step(input, leg, &source, data, schedule);
    step->sweep.source_is_spare |= trip->is_in_place;
    if (leg->turns)
        step->sweep.turn = wf_turn_of(input, trip->job, leg);
    if (input->traits.borrows_scratch && step->sweep.source_buffer != WF_TO &&
        data->buffer != WF_TO)
        step->sweep.free_scratch_bytes = wf_max(0, free_target_bytes(trip) - WF_SCRATCH_ALIGNMENT);
    if (leg->is_exchange)
        return wf_plan_exchange(input, leg, leg + 1, &rule, step, schedule->buffer_bytes);
    WF_TRY(wf_store_locally(input, step));
    step->sweep.in_place |= source.buffer == WF_FROM && data->buffer == WF_TO && trip->is_in_place;
    return WEFFT_OK;
}

/* The sweeps after such an exchange work in place, and a mere copy is left out. */
static void land_in_target(journey *trip) {
    int last = trip->leg_count - 1;
    while (last >= 0 && !trip->legs[last].is_exchange)
        last--;
    if (last < 0 || !trip->target_is_free || !has_final_form(trip, &trip->legs[last].target))
        return;
    bool is_copy = trip->legs[last + 1].pass_count == 0;
    if (trip->input->reach < (is_copy ? WF_REACHES_TARGET_OF_COPY : WF_REACHES_TARGET))
        return;
    /* Slabs whose way back cannot do the same need their one buffer anyway. */
    if (!is_copy && trip->input->outline->itinerary.stage_count == 2 &&
        !wf_keeps_form(trip->input) && !wf_shares_large_arrays(trip->input))
        return;
    trip->leg_into_target = last;
    trip->leg_count -= is_copy;
}

static void append_copy(journey *trip) {
    const wf_leg *last = &trip->legs[trip->leg_count - 1];
    trip->legs[trip->leg_count++] = wf_bare_leg(last->layout, last->direction, &last->target);
}

/* The copy that would take the result to the target is left out. */
static void end_in_workspace(journey *trip) {
    const wf_leg *last = &trip->legs[trip->leg_count - 1];
    if (last->pass_count > 0 || !wf_leg_keeps_form(last))
        append_copy(trip);
    trip->leg_count--;
}

/* The target of a job that turns may or may not be its source, so it spares both. */
static void outline_journey(const wf_planner_input *input, wf_job job, wf_buffer source,
                            wf_ending ending, journey *trip) {
    const wf_problem *problem = &input->outline->problem;
    *trip = (journey){.input = input,
                      .job = job,
                      .from_side = wf_side_before(job.direction),
                      .to_side = (job.turns ? wf_side_before : wf_side_after)(job.direction),
                      .ending = ending,
                      .begins_in_workspace = source != WF_FROM,
                      .has_exchanges = input->outline->itinerary.stage_count > 1,
                      .leg_into_target = -1,
                      .is_in_place = problem->in_place && !job.turns,
                      .target_is_free = !problem->in_place && !job.turns && ending == WF_IN_TARGET};
    trip->leg_count = wf_outline_legs(input, job, trip->legs);
    if (ending != WF_IN_TARGET)
        end_in_workspace(trip);
    trip->ends_coincide = trip->is_in_place && has_final_form(trip, &trip->legs[0].source) &&
                          wf_view_equal(&input->view[WEFFT_IN], &input->view[WEFFT_OUT]);
    land_in_target(trip);
    if (!trip->is_in_place || trip->leg_count > 1)
        return;
    /* A lone sweep in place would overwrite what it has yet to read, unless nothing moves. */
    if (!trip->ends_coincide)
        append_copy(trip);
    else if (trip->legs[0].pass_count == 0)
        trip->leg_count = 0;
}

wefft_status wf_plan_journey_from(const wf_planner_input *input, wf_job job, wf_ending ending,
                                  wf_location *data, wf_schedule *schedule) {
    journey trip;
    outline_journey(input, job, data->buffer, ending, &trip);
    for (int i = 0; i < trip.leg_count; i++)
        WF_TRY(add_step(&trip, i, data, schedule));
    return WEFFT_OK;
}

wefft_status wf_plan_journey(const wf_planner_input *input, wf_job job, wf_schedule *schedule) {
    wf_location data = {WF_FROM, input->view[wf_side_before(job.direction)]};
    int first = schedule->step_count;
    WF_TRY(wf_plan_journey_from(input, job, WF_IN_TARGET, &data, schedule));
    return wf_plan_overlap(input, job, first, schedule);
}
