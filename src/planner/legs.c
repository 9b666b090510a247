/* Cutting an itinerary's stages into sweeps. */
#include "planner/legs.h"

#include "core/sizes.h"

#include <string.h>

/* Planes without the fastest axis are held so many at once, to fill vectors and cache lines. */
enum { PLANES_PER_VECTOR = 8 };

/* Up to this size a plane is worth its memory, even when a rank has only a few. */
enum { SMALL_PLANE_BYTES = 1200 * 1024 };

/* A larger one has to be a small part of a worker's share. */
enum { LEAST_LARGE_PLANES = 12 };

bool wf_form_equal(const wf_form *a, const wf_form *b) {
    return a->type == b->type && memcmp(a->shape, b->shape, sizeof a->shape) == 0;
}

bool wf_leg_keeps_form(const wf_leg *leg) {
    return wf_form_equal(&leg->source, &leg->target);
}

wf_form wf_form_of_side(const wf_planner_input *input, wefft_side side) {
    wf_form form = {.type = input->outline->problem.type[side]};
    memcpy(form.shape, input->outline->problem.shape[side], sizeof form.shape);
    form.shape[WF_BATCH_AXIS] = input->fields;
    return form;
}

bool wf_keeps_form(const wf_planner_input *input) {
    wf_form in = wf_form_of_side(input, WEFFT_IN), out = wf_form_of_side(input, WEFFT_OUT);
    return wf_form_equal(&in, &out) && !wf_narrows_wire(input->outline);
}

void wf_form_transform(const wf_problem *problem, int axis, wf_form *form) {
    form->shape[axis] = problem->shape[WEFFT_OUT][axis];
    if (axis == problem->halved)
        form->type = problem->type[WEFFT_OUT];
}

/* Whether the platform transforms the array as a whole, and so holds no planes. */
static bool is_one_sweep(const wf_planner_input *input, const wf_layout *layout) {
    return input->traits.fuses_whole_array && layout->ranks == 1 &&
           input->outline->problem.halved < 0 &&
           wf_view_equal(&input->view[WEFFT_IN], &input->view[WEFFT_OUT]);
}

/* Whether some rank has more of the spectrum in one layout than in the other. */
static bool outgrows(const wf_problem *problem, const wf_layout *layout, const wf_layout *other) {
    /* A grid's parts shrink from its first rank to its last. */
    bool has_lists = layout->regions || other->regions;
    for (int rank = 0; rank < layout->ranks;
         rank += has_lists ? 1 : (int)wf_max(1, layout->ranks - 1)) {
        wf_region made = wf_layout_region(layout, problem->shape[WEFFT_OUT], rank);
        wf_region room = wf_layout_region(other, problem->shape[WEFFT_OUT], rank);
        if (wf_region_volume(&made) > wf_region_volume(&room))
            return true;
    }
    return false;
}

/* Whether slabs would need a further buffer if their first stage took two sweeps: on some rank, the
 * first sweep's result fits neither where it was nor in the user's target, or peers write there. */
static bool two_sweeps_need_buffer(const wf_planner_input *input, const wf_layout *layout) {
    const wf_problem *problem = &input->outline->problem;
    const wf_itinerary *itinerary = &input->outline->itinerary;
    const wf_stage *stages = itinerary->stages;
    if (itinerary->stage_count != 2 || layout != &stages[0].layout ||
        stages[0].axes.count > input->traits.most_passes)
        return false;
    if (problem->in_place)
        return problem->halved >= 0;
    if (input->reach == WF_REACHES_TARGET &&
        (wf_keeps_form(input) || wf_shares_large_arrays(input)))
        return true;
    return outgrows(problem, layout, &stages[1].layout);
}

/* Whether the leg can be two sweeps for no further buffer, or for a plan's only one. A way's first
 * sweep may not overwrite the user's source, so its result has to fit the target. */
static bool splits_cheaply(const wf_planner_input *input, wf_job job, const wf_leg *leg) {
    const wf_problem *problem = &input->outline->problem;
    const wf_itinerary *itinerary = &input->outline->itinerary;
    const wf_stage *first = itinerary->stages, *last = first + itinerary->stage_count - 1;
    bool is_first = leg->layout == &first->layout && leg->passes[0].axis == first->axes.axis[0];
    bool is_last = leg->layout == &last->layout &&
                   leg->passes[leg->pass_count - 1].axis == last->axes.axis[last->axes.count - 1];
    if (is_first && is_last)
        return true;
    if (!wf_leg_keeps_form(leg))
        return false;
    if (first == last || !(is_first || is_last))
        return true;
    if (job.turns)
        return !is_first;
    return problem->in_place ||
           (wf_keeps_form(input) && input->reach != WF_REACHES_TARGET &&
            !outgrows(problem, leg->layout, is_first ? &last->layout : &first->layout));
}

static bool is_resident(const wf_planner_input *input, int64_t bytes) {
    int64_t cache_bytes = input->outline->options.cache_size;
    return bytes / input->traits.workers <
           wf_min(input->traits.resident_bytes, cache_bytes ? cache_bytes / 2 : INT64_MAX);
}

/* Whether a worker can hold a plane of the leg's axes, and there are planes enough for all. */
static bool plane_fits(const wf_planner_input *input, wf_job job, const wf_leg *leg) {
    const wf_traits *traits = &input->traits;
    const wf_layout *layout = leg->layout;
    wf_form held = leg->target;
    wf_axis_set axes = 0;
    for (const wf_pass *pass = leg->passes; pass < leg->passes + leg->pass_count; pass++) {
        if (traits->shares_sweep && !traits->shares_sweep(pass))
            return false;
        axes |= 1U << pass->axis;
        if (pass > leg->passes && !wf_pass_halves(pass))
            held.shape[pass->axis] = leg->source.shape[pass->axis];
    }
    if (traits->most_plane_bytes == 0 || is_one_sweep(input, layout))
        return true;
    wf_region largest = wf_layout_largest(layout, held.shape);
    if (is_resident(input, wf_region_volume(&largest) * wf_element_bytes(held.type)))
        return false;
    int64_t elements = 1;
    for (int d = 0; d < WF_AXES; d++)
        elements *= wf_has_axis(axes, d) ? largest.count[d] : 1;
    int fastest = input->outline->order[WEFFT_IN].axis[WF_AXES - 1];
    bool has_fastest_axis = wf_has_axis(axes, fastest);
    if (!has_fastest_axis)
        elements *= wf_min(PLANES_PER_VECTOR, largest.count[fastest]);
    int64_t bytes = elements * wf_element_bytes(held.type);
    int64_t planes_each = wf_region_volume(&largest) / elements / traits->workers;
    if (traits->holds_any_plane && planes_each >= 4 && two_sweeps_need_buffer(input, layout))
        return true;
    if (traits->wants_whole_rows && !has_fastest_axis && splits_cheaply(input, job, leg))
        return false;
    return bytes <= traits->most_plane_bytes &&
           planes_each >= (bytes <= SMALL_PLANE_BYTES ? 1 : LEAST_LARGE_PLANES);
}

static wf_leg with_pass(const wf_problem *problem, const wf_leg *shorter, int axis) {
    wf_leg leg = *shorter;
    leg.passes[leg.pass_count++] = wf_problem_pass(problem, axis, !wf_is_complex(leg.target.type));
    wf_form_transform(problem, axis, &leg.target);
    return leg;
}

wf_leg wf_bare_leg(const wf_layout *layout, wefft_direction direction, const wf_form *form) {
    return (wf_leg){.layout = layout,
                    .direction = direction,
                    .source = *form,
                    .target = *form,
                    .scale = 1,
                    .scale_after_turn = 1};
}

static int outline_forward(const wf_planner_input *input, wf_job job, wf_leg *legs) {
    const wf_problem *problem = &input->outline->problem;
    const wf_itinerary *itinerary = &input->outline->itinerary;
    bool splits = !input->outline->options.slab || input->in_rounds ||
                  (job.turns && input->traits.splits_products);
    int most_passes = splits ? 1 : input->traits.most_passes;
    wf_form form = wf_form_of_side(input, WEFFT_IN);
    int count = 0;
    for (int i = 0; i < itinerary->stage_count; i++) {
        const wf_stage *stage = &itinerary->stages[i];
        wf_leg *leg = &legs[count++];
        *leg = wf_bare_leg(&stage->layout, WEFFT_FORWARD, &form);
        for (int j = 0; j < stage->axes.count; j++) {
            wf_leg longer = with_pass(problem, leg, stage->axes.axis[j]);
            if (j > 0 && (leg->pass_count == most_passes || !plane_fits(input, job, &longer))) {
                leg = &legs[count++];
                *leg = wf_bare_leg(&stage->layout, WEFFT_FORWARD, &form);
                longer = with_pass(problem, leg, stage->axes.axis[j]);
            }
            *leg = longer;
            form = leg->target;
        }
    }
    return count;
}

static wf_leg reversed(const wf_leg *original) {
    wf_leg leg = *original;
    leg.direction = wf_opposite(original->direction);
    leg.source = original->target;
    leg.target = original->source;
    for (int i = 0; i < leg.pass_count; i++) {
        wf_pass *pass = &leg.passes[i];
        *pass = original->passes[leg.pass_count - 1 - i];
        if (wf_pass_halves(pass))
            pass->kind = pass->kind == WF_REAL_TO_COMPLEX ? WF_COMPLEX_TO_REAL : WF_REAL_TO_COMPLEX;
    }
    return leg;
}

/* The last leg of the way out, the turn, and the first leg back. Returns their number. */
static int outline_turn(const wf_planner_input *input, wf_job job, bool is_first, wf_leg *legs) {
    wf_leg out = legs[0];
    wf_leg back = reversed(&out);
    wf_axis_set missing = out.pass_count > 0 ? job.whole : 0;
    for (int i = 0; i < out.pass_count; i++)
        missing &= ~(1U << out.passes[i].axis);
    bool is_single = wf_is_single(input->outline->problem.type[WEFFT_IN]);
    if (!missing && input->traits.fuses_turn &&
        input->traits.fuses_turn(out.passes, out.pass_count, is_single)) {
        memcpy(legs->passes + out.pass_count, back.passes,
               (size_t)out.pass_count * sizeof(wf_pass));
        legs->turns = true;
        legs->passes_before_turn = out.pass_count;
        legs->pass_count *= 2;
        legs->target = back.target;
        return 1;
    }
    /* The turn works in place: a copy comes before it only to leave the source, or to cast. */
    int count = out.pass_count > 0 || is_first || wf_narrows_wire(input->outline);
    legs[count] = wf_bare_leg(out.layout, out.direction, &out.target);
    legs[count++].turns = true;
    legs[count++] = back;
    return count;
}

/* Each direction's first pass scales: for the same bits, that must follow from the problem. */
static void place_scales(const wf_problem *problem, wf_leg *legs, int count) {
    bool is_placed[2] = {false, false};
    for (wf_leg *leg = legs; leg < legs + count; leg++) {
        if (leg->pass_count == 0)
            continue;
        if (!is_placed[leg->direction])
            leg->scale = wf_problem_scale(problem, leg->direction);
        is_placed[leg->direction] = true;
        if (leg->turns) {
            leg->scale_after_turn = wf_problem_scale(problem, wf_opposite(leg->direction));
            return;
        }
    }
}

/* Makes the four-step method of the two passes of a split line's matrix. On the host the twiddle
 * costs least behind the earlier pass, but one along axis 0 may be too long for it, and real data
 * has more work beside the stages along axis 1 anyway. */
static void link_passes(const wf_planner_input *input, int count, wf_leg *legs) {
    const wf_problem *matrix = &input->outline->problem;
    bool is_real = matrix->halved >= 0;
    bool needs_axis_1 = is_real || matrix->length[0] > WF_LONGEST_TWIDDLED_PASS;
    bool precedes =
        input->traits.twiddles_sources || (needs_axis_1 && legs->direction == WEFFT_BACKWARD);
    bool is_later = false;
    for (wf_leg *leg = legs; leg < legs + count; leg++) {
        wf_pass *pass = leg->passes;
        if (leg->pass_count == 0)
            continue;
        pass->interleaves = is_real && pass->axis == 0;
        if (is_later == precedes)
            pass->twiddle =
                (wf_twiddle){matrix->length[0] * matrix->length[1], !pass->axis, precedes};
        is_later = true;
    }
}

int wf_outline_legs(const wf_planner_input *input, wf_job job, wf_leg legs[WF_MOST_LEGS]) {
    wf_leg forward[WF_MOST_LEGS];
    int way = outline_forward(input, job, forward);
    for (int i = 0; i < way; i++)
        legs[i] = job.direction == WEFFT_FORWARD ? forward[i] : reversed(&forward[way - 1 - i]);
    if (input->outline->is_matrix)
        link_passes(input, way, legs);
    int count = way;
    if (job.turns)
        count += outline_turn(input, job, way == 1, &legs[way - 1]) - 1;
    for (int i = way - 2; job.turns && i >= 0; i--)
        legs[count++] = reversed(&legs[i]);
    for (int i = 0; i + 1 < count; i++) {
        legs[i].is_exchange = legs[i].layout != legs[i + 1].layout;
        if (legs[i].is_exchange && wf_narrows_wire(input->outline))
            legs[i].target.type = legs[i + 1].source.type = wf_single_type(legs[i].target.type);
    }
    place_scales(&input->outline->problem, legs, count);
    return count;
}
