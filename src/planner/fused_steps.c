/* Cutting a decomposition's distributions into fused steps. */
#include "planner/fused_steps.h"

#include "core/sizes.h"

#include <string.h>

bool wf_array_type_equal(const wf_array_type *a, const wf_array_type *b) {
    return a->type == b->type && memcmp(a->shape, b->shape, sizeof a->shape) == 0;
}

bool wf_keeps_array_type(const wf_fused_step *fused) {
    return wf_array_type_equal(&fused->source, &fused->target);
}

bool wf_fits_its_source(const wf_fused_step *fused) {
    wf_array_type part = fused->source;
    part.shape[WF_BATCH_AXIS] =
        wf_min(part.shape[WF_BATCH_AXIS], fused->target.shape[WF_BATCH_AXIS]);
    return wf_array_type_equal(&part, &fused->target);
}

wf_array_type wf_array_type_of_side(const wf_planner_input *input, wefft_side side) {
    wf_array_type array_type = {.type = input->global->problem.type[side]};
    memcpy(array_type.shape, input->global->problem.shape[side], sizeof array_type.shape);
    array_type.shape[WF_BATCH_AXIS] = input->fields;
    return array_type;
}

bool wf_has_one_array_type(const wf_planner_input *input) {
    wf_array_type in = wf_array_type_of_side(input, WEFFT_IN),
                  out = wf_array_type_of_side(input, WEFFT_OUT);
    return wf_array_type_equal(&in, &out) && !wf_narrows_wire(input->global);
}

void wf_array_type_transform(const wf_problem *problem, int axis, wf_array_type *array_type) {
    array_type->shape[axis] = problem->shape[WEFFT_OUT][axis];
    if (axis == problem->r2c_axis)
        array_type->type = problem->type[WEFFT_OUT];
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

/* Whether slabs would need a further buffer if their first distribution took two sweeps: on some
 * rank, the first sweep's result fits neither where it was nor in the user's target, or peers write
 * there. */
static bool two_sweeps_need_buffer(const wf_planner_input *input, const wf_layout *layout) {
    const wf_problem *problem = &input->global->problem;
    const wf_decomposition *decomposition = &input->global->decomposition;
    const wf_distribution *distributions = decomposition->distributions;
    if (decomposition->distribution_count != 2 || layout != &distributions[0].layout)
        return false;
    if (problem->in_place)
        return problem->r2c_axis >= 0;
    if (input->reach == WF_REACHES_TARGET &&
        (wf_has_one_array_type(input) || wf_shares_large_arrays(input)))
        return true;
    return outgrows(problem, layout, &distributions[1].layout);
}

/* Whether the fused step has the first or the last pass of the forward direction. */
static bool has_end(const wf_planner_input *input, const wf_fused_step *fused, wefft_side side) {
    const wf_decomposition *decomposition = &input->global->decomposition;
    const wf_distribution *end =
        &decomposition->distributions[side == WEFFT_IN ? 0 : decomposition->distribution_count - 1];
    if (fused->layout != &end->layout)
        return false;
    return side == WEFFT_IN
               ? fused->passes[0].axis == end->axes.axis[0]
               : fused->passes[fused->pass_count - 1].axis == end->axes.axis[end->axes.count - 1];
}

/* Whether the fused step can be two sweeps for no further buffer, or for a plan's only one. A way's
 * first sweep may not overwrite the user's source, so its result has to fit the target. */
static bool splits_cheaply(const wf_planner_input *input, wf_job job, const wf_fused_step *fused) {
    const wf_problem *problem = &input->global->problem;
    const wf_decomposition *decomposition = &input->global->decomposition;
    const wf_distribution *first = decomposition->distributions,
                          *last = first + decomposition->distribution_count - 1;
    bool is_first = has_end(input, fused, WEFFT_IN), is_last = has_end(input, fused, WEFFT_OUT);
    if (is_first && is_last)
        return true;
    if (!wf_keeps_array_type(fused))
        return false;
    if (first == last || !(is_first || is_last))
        return true;
    if (job.has_pointwise)
        return !is_first;
    return problem->in_place ||
           (wf_has_one_array_type(input) && input->reach != WF_REACHES_TARGET &&
            !outgrows(problem, fused->layout, is_first ? &last->layout : &first->layout));
}

/* Asks the platform. */
static bool shares_sweep(const wf_planner_input *input, wf_job job, const wf_fused_step *fused) {
    const wf_global_plan *global = input->global;
    wf_array_type held = fused->target;
    wf_axis_set axes = 0;
    for (const wf_pass *pass = fused->passes; pass < fused->passes + fused->pass_count; pass++) {
        axes |= 1U << pass->axis;
        if (pass > fused->passes && !wf_pass_is_r2c(pass))
            held.shape[pass->axis] = fused->source.shape[pass->axis];
    }
    if (job.op) /* whose planes hold all its fields, and so are as many as one field's */
        held.shape[WF_BATCH_AXIS] = 1;
    wf_region largest = wf_layout_largest(fused->layout, held.shape);
    int fastest = global->order[WEFFT_IN].axis[WF_AXES - 1];
    bool has_one_view = wf_view_equal(&input->view[WEFFT_IN], &input->view[WEFFT_OUT]);
    wf_sweep_candidate candidate = {
        .passes = fused->passes,
        .pass_count = fused->pass_count,
        .is_single = wf_is_single(held.type),
        .bytes = wf_region_volume(&largest) * wf_element_bytes(held.type),
        .plane_bytes = wf_element_bytes(held.type),
        .row_planes = wf_has_axis(axes, fastest) ? 0 : largest.count[fastest],
        .sparing_passes = two_sweeps_need_buffer(input, fused->layout)
                              ? global->decomposition.distributions[0].axes.count
                              : 0,
        .splits_cheaply = splits_cheaply(input, job, fused),
        .is_whole_array = fused->layout->ranks == 1 && global->problem.r2c_axis < 0 && has_one_view,
        .has_pointwise = job.has_pointwise,
        .meets_pointwise = job.has_pointwise && has_end(input, fused, wf_side_after(job.direction)),
        .adds_copy = global->problem.in_place && !job.has_pointwise &&
                     has_end(input, fused, WEFFT_IN) && has_end(input, fused, WEFFT_OUT) &&
                     !(wf_keeps_array_type(fused) && has_one_view),
        .op = job.op,
        .block_bytes = input->traits.block_bytes,
        .workers = input->traits.workers,
        .cache_bytes = global->options.cache_size};
    for (int d = 0; d < WF_AXES; d++)
        candidate.plane_bytes *= wf_has_axis(axes, d) ? largest.count[d] : 1;
    return input->traits.shares_sweep(&candidate);
}

static wf_fused_step with_pass(const wf_problem *problem, const wf_fused_step *shorter, int axis) {
    wf_fused_step fused = *shorter;
    fused.passes[fused.pass_count++] =
        wf_problem_pass(problem, axis, !wf_is_complex(fused.target.type));
    wf_array_type_transform(problem, axis, &fused.target);
    return fused;
}

wf_fused_step wf_bare_fused_step(const wf_layout *layout, wefft_direction direction,
                                 const wf_array_type *array_type) {
    return (wf_fused_step){.layout = layout,
                           .direction = direction,
                           .source = *array_type,
                           .target = *array_type,
                           .scale = 1,
                           .scale_after_pointwise = 1};
}

wf_fused_step wf_bare_pointwise_step(const wf_planner_input *input, wf_job job,
                                     const wf_layout *layout, const wf_array_type *array_type) {
    wf_fused_step fused = wf_bare_fused_step(layout, job.direction, array_type);
    fused.has_pointwise = true;
    fused.target.shape[WF_BATCH_AXIS] = wf_final_fields(input, job);
    return fused;
}

static int list_forward_steps(const wf_planner_input *input, wf_job job,
                              wf_fused_step *fused_steps) {
    const wf_problem *problem = &input->global->problem;
    const wf_decomposition *decomposition = &input->global->decomposition;
    bool fuses = input->global->options.slab && !input->in_rounds;
    wf_array_type array_type = wf_array_type_of_side(input, WEFFT_IN);
    int count = 0;
    for (int i = 0; i < decomposition->distribution_count; i++) {
        const wf_distribution *distribution = &decomposition->distributions[i];
        wf_fused_step *fused = &fused_steps[count++];
        *fused = wf_bare_fused_step(&distribution->layout, WEFFT_FORWARD, &array_type);
        for (int j = 0; j < distribution->axes.count; j++) {
            wf_fused_step longer = with_pass(problem, fused, distribution->axes.axis[j]);
            if (j > 0 && !(fuses && shares_sweep(input, job, &longer))) {
                fused = &fused_steps[count++];
                *fused = wf_bare_fused_step(&distribution->layout, WEFFT_FORWARD, &array_type);
                longer = with_pass(problem, fused, distribution->axes.axis[j]);
            }
            *fused = longer;
            array_type = fused->target;
        }
    }
    return count;
}

static wf_fused_step reversed(const wf_fused_step *original) {
    wf_fused_step fused = *original;
    fused.direction = wf_opposite(original->direction);
    fused.source = original->target;
    fused.target = original->source;
    for (int i = 0; i < fused.pass_count; i++) {
        wf_pass *pass = &fused.passes[i];
        *pass = original->passes[fused.pass_count - 1 - i];
        if (wf_pass_is_r2c(pass))
            pass->kind = pass->kind == WF_REAL_TO_COMPLEX ? WF_COMPLEX_TO_REAL : WF_REAL_TO_COMPLEX;
    }
    return fused;
}

/* What undoes a fused step of the way out. */
static wf_fused_step on_way_back(const wf_planner_input *input, wf_job job,
                                 const wf_fused_step *out) {
    wf_fused_step back = reversed(out);
    back.source.shape[WF_BATCH_AXIS] = back.target.shape[WF_BATCH_AXIS] =
        wf_final_fields(input, job);
    return back;
}

/* The last fused step of the way out, the pointwise step, and the first fused step back. Returns
 * their number. */
static int list_pointwise_step(const wf_planner_input *input, wf_job job, bool is_first,
                               wf_fused_step *fused_steps) {
    wf_fused_step out = fused_steps[0];
    wf_fused_step back = on_way_back(input, job, &out);
    wf_axis_set missing = out.pass_count > 0 ? job.whole & ~(1U << WF_BATCH_AXIS) : 0;
    for (int i = 0; i < out.pass_count; i++)
        missing &= ~(1U << out.passes[i].axis);
    bool is_single = wf_is_single(input->global->problem.type[WEFFT_IN]);
    if (!missing && input->traits.fuses_pointwise &&
        input->traits.fuses_pointwise(out.passes, out.pass_count, is_single, job.op,
                                      input->traits.block_bytes)) {
        memcpy(fused_steps->passes + out.pass_count, back.passes,
               (size_t)out.pass_count * sizeof(wf_pass));
        fused_steps->has_pointwise = true;
        fused_steps->passes_before_pointwise = out.pass_count;
        fused_steps->pass_count *= 2;
        fused_steps->target = back.target;
        return 1;
    }
    /* A copy comes before the pointwise step only to cast, and after it only for an exchange. */
    int count = out.pass_count > 0 || (!is_first && wf_narrows_wire(input->global));
    fused_steps[count++] = wf_bare_pointwise_step(input, job, out.layout, &out.target);
    if (out.pass_count > 0 || !is_first)
        fused_steps[count++] = back;
    return count;
}

/* Each direction's first pass scales: for the same bits, that must follow from the problem. */
static void place_scales(const wf_problem *problem, wf_fused_step *fused_steps, int count) {
    bool is_placed[2] = {false, false};
    for (wf_fused_step *fused = fused_steps; fused < fused_steps + count; fused++) {
        if (fused->pass_count == 0)
            continue;
        if (!is_placed[fused->direction])
            fused->scale = wf_problem_scale(problem, fused->direction);
        is_placed[fused->direction] = true;
        if (fused->has_pointwise) {
            fused->scale_after_pointwise = wf_problem_scale(problem, wf_opposite(fused->direction));
            return;
        }
    }
}

/* Makes the four-step method of the two passes of a split line's matrix. On the host the twiddle
 * costs least behind the earlier pass, but one along axis 0 may be too long for it, and real data
 * has more work beside the stages along axis 1 anyway. */
static void link_passes(const wf_planner_input *input, int count, wf_fused_step *fused_steps) {
    const wf_problem *matrix = &input->global->problem;
    bool is_real = matrix->r2c_axis >= 0;
    bool needs_axis_1 = is_real || matrix->length[0] > WF_LONGEST_TWIDDLED_PASS;
    bool precedes = input->traits.twiddles_sources ||
                    (needs_axis_1 && fused_steps->direction == WEFFT_BACKWARD);
    wf_region box = wf_layout_largest(&input->global->layout[WEFFT_OUT], matrix->shape[WEFFT_OUT]);
    bool interleaves =
        is_real && (matrix->platform == WEFFT_HOST || box.count[0] < matrix->length[0]);
    bool is_later = false;
    for (wf_fused_step *fused = fused_steps; fused < fused_steps + count; fused++) {
        wf_pass *pass = fused->passes;
        if (fused->pass_count == 0)
            continue;
        pass->interleaves = interleaves && pass->axis == 0;
        if (is_later == precedes)
            pass->twiddle =
                (wf_twiddle){matrix->length[0] * matrix->length[1], !pass->axis, precedes};
        is_later = true;
    }
}

int wf_list_fused_steps(const wf_planner_input *input, wf_job job,
                        wf_fused_step fused_steps[WF_MOST_FUSED_STEPS]) {
    wf_fused_step forward[WF_MOST_FUSED_STEPS];
    int way = list_forward_steps(input, job, forward);
    for (int i = 0; i < way; i++)
        fused_steps[i] =
            job.direction == WEFFT_FORWARD ? forward[i] : reversed(&forward[way - 1 - i]);
    if (input->global->is_matrix)
        link_passes(input, way, fused_steps);
    int count = way;
    if (job.has_pointwise)
        count += list_pointwise_step(input, job, way == 1, &fused_steps[way - 1]) - 1;
    for (int i = way - 2; job.has_pointwise && i >= 0; i--)
        fused_steps[count++] = on_way_back(input, job, &fused_steps[i]);
    for (int i = 0; i + 1 < count; i++) {
        fused_steps[i].is_exchange = fused_steps[i].layout != fused_steps[i + 1].layout;
        if (fused_steps[i].is_exchange && wf_narrows_wire(input->global))
            fused_steps[i].target.type = fused_steps[i + 1].source.type =
                wf_single_type(fused_steps[i].target.type);
    }
    place_scales(&input->global->problem, fused_steps, count);
    return count;
}
