/* Cutting an itinerary's stages into sweeps. */
#include "planner/legs.h"

#include "core/sizes.h"

/* A plane without the fastest axis is held this many times over, to fill vectors and cache lines.
 */
enum { PLANES_PER_VECTOR = 8 };

/* Up to this size a plane is worth its memory, even when a rank has only a few. */
enum { SMALL_PLANE_BYTES = 1200 * 1024 };

/* Whether the platform transforms the array as a whole, and so holds no planes. */
static bool is_one_sweep(const wf_planner_input *input, const wf_layout *layout) {
    return input->traits.fuses_whole_array && layout->ranks == 1 &&
           input->outline->problem.halved < 0 &&
           wf_view_equal(&input->view[WEFFT_IN], &input->view[WEFFT_OUT]);
}

static bool needs_own_sweep(const wf_traits *traits, int64_t length) {
    return (traits->longest_shared_axis > 0 && length > traits->longest_shared_axis) ||
           (traits->largest_shared_factor > 0 &&
            !wf_has_small_factors(length, traits->largest_shared_factor));
}

/* Whether slabs would need a second landing buffer if their first stage took two sweeps: on some
 * rank, the first sweep's result fits neither where it was nor in the user's target. */
static bool two_sweeps_need_buffer(const wf_planner_input *input, const wf_layout *layout) {
    const wf_problem *problem = &input->outline->problem;
    const wf_itinerary *itinerary = &input->outline->itinerary;
    const wf_stage *stages = itinerary->stages;
    if (itinerary->stage_count != 2 || layout != &stages[0].layout || stages[0].axes.count != 2)
        return false;
    if (problem->in_place)
        return problem->halved >= 0;
    for (int rank = 0; rank < layout->ranks; rank++) {
        wf_region made = wf_layout_region(layout, problem->shape[WEFFT_OUT], rank);
        wf_region target = wf_layout_region(&stages[1].layout, problem->shape[WEFFT_OUT], rank);
        if (wf_region_volume(&made) > wf_region_volume(&target))
            return true;
    }
    return false;
}

/* Whether a worker can hold the whole of `axes` between passes, and there is one for each. */
static bool plane_fits(const wf_planner_input *input, const wf_layout *layout, wf_axis_set axes) {
    const wf_traits *traits = &input->traits;
    for (int d = 0; d < WF_AXES; d++)
        if (wf_has_axis(axes, d) &&
            needs_own_sweep(traits, input->outline->problem.shape[WEFFT_IN][d]))
            return false;
    if (traits->most_plane_bytes == 0 || is_one_sweep(input, layout))
        return true;
    wf_region largest = wf_layout_largest(layout, input->outline->problem.shape[WEFFT_OUT]);
    int64_t elements = 1;
    for (int d = 0; d < WF_AXES; d++)
        elements *= wf_has_axis(axes, d) ? largest.count[d] : 1;
    int fastest = input->outline->order[WEFFT_IN].axis[WF_AXES - 1];
    if (!wf_has_axis(axes, fastest))
        elements *= wf_min(PLANES_PER_VECTOR, largest.count[fastest]);
    int64_t bytes = elements * wf_element_bytes(input->outline->problem.type[WEFFT_OUT]);
    int64_t planes_each = wf_region_volume(&largest) / elements / traits->workers;
    if (traits->holds_any_plane && planes_each >= 4 && two_sweeps_need_buffer(input, layout))
        return true;
    return bytes <= traits->most_plane_bytes &&
           planes_each >= (bytes <= SMALL_PLANE_BYTES ? 1 : 12);
}

static int outline_forward(const wf_planner_input *input, wf_leg *legs) {
    const wf_problem *problem = &input->outline->problem;
    const wf_itinerary *itinerary = &input->outline->itinerary;
    int most_passes = input->outline->options.slab ? input->traits.most_passes : 1;
    wefft_side side = WEFFT_IN;
    int count = 0;
    for (int i = 0; i < itinerary->stage_count; i++) {
        const wf_stage *stage = &itinerary->stages[i];
        const wf_leg fresh = {.layout = &stage->layout};
        wf_axis_set held = 0;
        wf_leg *leg = &legs[count++];
        *leg = fresh;
        leg->source_side = leg->target_side = side;
        for (int j = 0; j < stage->axes.count; j++) {
            int axis = stage->axes.axis[j];
            held |= 1U << axis;
            if (j > 0 &&
                (leg->pass_count == most_passes || !plane_fits(input, leg->layout, held))) {
                held = 1U << axis;
                leg = &legs[count++];
                *leg = fresh;
                leg->source_side = side;
            }
            leg->passes[leg->pass_count++] =
                (wf_pass){axis, problem->shape[WEFFT_IN][axis],
                          axis == problem->halved ? WF_REAL_TO_COMPLEX : WF_COMPLEX_LINES};
            leg->target_side = side = WEFFT_OUT;
        }
    }
    return count;
}

static wf_leg reversed(const wf_leg *forward) {
    wf_leg leg = *forward;
    leg.source_side = forward->target_side;
    leg.target_side = forward->source_side;
    for (int i = 0; i < leg.pass_count; i++) {
        leg.passes[i] = forward->passes[leg.pass_count - 1 - i];
        if (leg.passes[i].kind == WF_REAL_TO_COMPLEX)
            leg.passes[i].kind = WF_COMPLEX_TO_REAL;
    }
    return leg;
}

int wf_outline_legs(const wf_planner_input *input, wefft_direction direction,
                    wf_leg legs[WF_MOST_LEGS]) {
    wf_leg forward[WF_MOST_LEGS];
    int count = outline_forward(input, forward);
    for (int i = 0; i < count; i++)
        legs[i] = direction == WEFFT_FORWARD ? forward[i] : reversed(&forward[count - 1 - i]);
    for (int i = 0; i + 1 < count; i++)
        legs[i].is_exchange = legs[i].layout != legs[i + 1].layout;
    return count;
}
