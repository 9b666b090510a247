/* Checking the arrays of a run. */
#include "api/arrays.h"

#include "api/workspace.h"
#include "core/notation.h"
#include "core/sizes.h"
#include "planner/problem_text.h"

#include <inttypes.h>

typedef struct {
    const char *address;
    size_t bytes;
    const char *role;
    wefft_side side;
} user_array;

/* The promise is checked on every transport, so a program that breaks it fails on any machine. */
static wefft_status check_promise(const wf_instance *instance, const user_array *array) {
    const wf_allocation *allocation = wf_allocation_at(array->address, array->bytes);
    if (!allocation || !allocation->is_users)
        return wf_fail(WEFFT_INVALID,
                       "under buffers=library, the %s's %zu bytes must lie in memory from "
                       "wefft_allocate",
                       array->role, array->bytes);
    const wf_transport *owner = wf_memory_owner(instance->runner.transports);
    if (owner && !owner->peer_buffer && owner->reaches_arrays &&
        (allocation->allocator != owner->allocator ||
         allocation->team.shared != instance->team.shared))
        return wf_fail(WEFFT_INVALID,
                       "the %s is not registered with this plan's transport: take it from "
                       "wefft_allocate, with this plan",
                       array->role);
    return wf_check_reachable(instance, allocation, array->role);
}

static bool overlaps(const user_array *array, const void *address, size_t bytes) {
    return bytes > 0 && (uintptr_t)array->address < (uintptr_t)address + bytes &&
           (uintptr_t)address < (uintptr_t)array->address + array->bytes;
}

static wefft_status check_address(const wf_instance *instance, const user_array *array) {
    int64_t alignment = wf_scalar_bytes(instance->global.problem.type[WEFFT_IN]);
    if (!array->address)
        return wf_fail(WEFFT_INVALID, "the %s pointer is NULL, but the box is not empty",
                       array->role);
    if ((uintptr_t)array->address % (uintptr_t)alignment != 0)
        return wf_fail(WEFFT_INVALID, "the %s pointer is not aligned to its scalars' %d bytes",
                       array->role, (int)alignment);
    const char *workspace = instance->runner.setup.workspace;
    if (overlaps(array, workspace, instance->workspace_bytes) &&
        overlaps(array, workspace, wf_instance_needs(instance)))
        return wf_fail(WEFFT_INVALID, "the %s overlaps the workspace", array->role);
    return WEFFT_OK;
}

static wefft_status check_memory(const wf_instance *instance, const user_array *array) {
    if (array->bytes > 0)
        WF_TRY(check_address(instance, array));
    if (!instance->platform->check_array)
        return WEFFT_OK;
    return instance->platform->check_array(instance->context, array->address, array->bytes,
                                           array->role);
}

/* The search takes time in proportion to the plans that live, so it is not repeated. */
static wefft_status check_room(wefft_plan *plan, const user_array *array) {
    if (array->bytes == 0 || (array->address == plan->fitting[array->side] &&
                              array->bytes == wefft_plan_bytes(plan, array->side)))
        return WEFFT_OK;
    if (wf_allocation_at(array->address, 0) && !wf_allocation_at(array->address, array->bytes))
        return wf_fail(WEFFT_INVALID, "the %s's %zu bytes run past its allocation", array->role,
                       array->bytes);
    plan->fitting[array->side] = array->address;
    return WEFFT_OK;
}

static wefft_status check_ends(wefft_plan *plan, const user_array ends[2]) {
    const wf_instance *instance = &plan->instance;
    for (int i = 0; i < 2; i++) {
        if (instance->global.options.has_library_buffers && ends[i].bytes > 0 && ends[i].address)
            WF_TRY(check_promise(instance, &ends[i]));
        WF_TRY(check_memory(instance, &ends[i]));
        WF_TRY(check_room(plan, &ends[i]));
    }
    return WEFFT_OK;
}

static user_array array_on(const wefft_plan *plan, wefft_side side, const void *address,
                           const char *role) {
    return (user_array){address, plan->spans[side].bytes, role, side};
}

static wf_span span_of(const wf_view *view, wefft_type type, const void *address) {
    int64_t span = wf_view_span(view);
    return (wf_span){address, (size_t)(span * wf_element_bytes(type)),
                     wf_region_volume(&view->region) < span};
}

void wf_measure_arrays(wefft_plan *plan) {
    const wf_instance *instance = &plan->instance;
    for (wefft_side side = WEFFT_IN; side <= WEFFT_OUT; side++)
        plan->spans[side] =
            span_of(&instance->view[side], instance->global.problem.type[side], NULL);
}

/* Of so many fields; 0: the batch's. */
static wf_span span_on(const wefft_plan *plan, wefft_side side, int64_t fields,
                       const void *address) {
    if (fields == 0)
        return (wf_span){address, plan->spans[side].bytes, plan->spans[side].has_gaps};
    wf_view view = plan->instance.view[side];
    view.region.count[WF_BATCH_AXIS] = fields;
    return span_of(&view, plan->instance.global.problem.type[side], address);
}

/* Forward, a halo writes only the ghost cells, so another run may read the interior meanwhile. */
wf_accesses wf_accesses_of(const wefft_plan *plan, wefft_direction direction, const void *from,
                           const void *to) {
    wf_accesses arrays = {span_on(plan, wf_side_before(direction), 0, from),
                          span_on(plan, wf_side_after(direction), 0, to)};
    arrays.written.has_gaps |= plan->request.problem.halo.is_wanted && direction == WEFFT_FORWARD;
    return arrays;
}

static wefft_status check_no_race(wf_accesses arrays) {
    if (!wf_progress_race_with(&arrays))
        return WEFFT_OK;
    return wf_fail(WEFFT_BUSY, "an array belongs to another plan's run in flight, and one of the "
                               "two runs writes it; end that run with wefft_wait first");
}

wefft_status wf_check_arrays(wefft_plan *plan, wefft_direction direction, const void *from,
                             const void *to) {
    const wf_problem *problem = &plan->instance.global.problem;
    user_array ends[2] = {array_on(plan, wf_side_before(direction), from, "input"),
                          array_on(plan, wf_side_after(direction), to, "output")};
    WF_TRY(check_ends(plan, ends));
    WF_TRY(check_no_race(wf_accesses_of(plan, direction, from, to)));
    if (ends[0].bytes == 0 || ends[1].bytes == 0)
        return WEFFT_OK;
    if (problem->in_place && from != to)
        return wf_fail(WEFFT_INVALID, "%s, but the input and output pointers differ",
                       problem->halo.is_wanted ? "a halo's plan works on one array"
                                               : "the plan is in place (in_place)");
    if (!problem->in_place && overlaps(&ends[0], to, ends[1].bytes))
        return wf_fail(WEFFT_INVALID, "the input and the output overlap; to use one buffer for "
                                      "both, set in_place in the problem");
    return WEFFT_OK;
}

wefft_status wf_check_stored_array(wefft_plan *plan, wefft_side side, const wf_view *view,
                                   const void *address, bool is_loaded) {
    wf_span span = span_of(view, plan->instance.global.problem.type[side], address);
    user_array array = {address, span.bytes, "array", side};
    WF_TRY(check_memory(&plan->instance, &array));
    WF_TRY(check_room(plan, &array));
    return check_no_race(is_loaded ? (wf_accesses){.written = span} : (wf_accesses){.read = span});
}

static wefft_status check_factor_strides(const wf_view *view, int ndim) {
    int64_t span = 1;
    for (int d = 0; d < ndim && wf_region_volume(&view->region) > 0; d++) {
        int64_t stride = view->region.count[d] > 1 ? view->stride[d] : 0;
        if (stride >= 0)
            span += wf_capped_product(stride, view->region.count[d] - 1);
        if (stride < 0 || span > WF_MAX_ELEMENTS)
            return wf_fail(WEFFT_INVALID, "the factor's stride %" PRId64 " on axis %d is %s",
                           stride, wf_axis_number(d, ndim), stride < 0 ? "negative" : "too large");
    }
    return WEFFT_OK;
}

static wefft_status check_factor(const wefft_plan *plan, wefft_side side,
                                 const wf_pointwise_arguments *pointwise_arguments,
                                 const user_array *target) {
    const wf_instance *instance = &plan->instance;
    wefft_type data = instance->global.problem.type[side];
    if ((int)pointwise_arguments->type < 0 || pointwise_arguments->type > WEFFT_C64)
        return wf_fail(WEFFT_INVALID, "the factor's type is %d, which is no wefft_type",
                       (int)pointwise_arguments->type);
    if (wf_is_single(pointwise_arguments->type) != wf_is_single(data) ||
        (wf_is_complex(pointwise_arguments->type) && !wf_is_complex(data)))
        return wf_fail(
            WEFFT_INVALID,
            "the factor's type is %s, but it multiplies %s: it needs that precision, and "
            "real data takes a real factor",
            wf_type_name(pointwise_arguments->type), wf_type_name(data));
    wf_view field = pointwise_arguments->factor_view;
    field.region.count[WF_BATCH_AXIS] = 1;
    WF_TRY(check_factor_strides(&field, instance->global.problem.ndim));
    wf_span span = span_of(&field, pointwise_arguments->type, pointwise_arguments->factor);
    user_array factor = {pointwise_arguments->factor, span.bytes, "factor", side};
    WF_TRY(check_memory(instance, &factor));
    if (factor.bytes > 0 && overlaps(&factor, target->address, target->bytes))
        return wf_fail(WEFFT_INVALID, "the factor and the output overlap");
    return check_no_race((wf_accesses){.read = span});
}

wefft_status wf_check_product(wefft_plan *plan, wf_job job, const void *from,
                              const wf_pointwise_arguments *pointwise_arguments, const void *to) {
    wefft_side side = wf_side_before(job.direction);
    wf_accesses arrays = {span_on(plan, side, job.op ? job.op->fields[WF_FIELDS_BEFORE] : 0, from),
                          span_on(plan, side, job.op ? job.op->fields[WF_FIELDS_AFTER] : 0, to)};
    user_array ends[2] = {{from, arrays.read.bytes, "input", side},
                          {to, arrays.written.bytes, "output", side}};
    WF_TRY(check_ends(plan, ends));
    WF_TRY(check_no_race(arrays));
    if (from != to && overlaps(&ends[0], to, ends[1].bytes))
        return wf_fail(WEFFT_INVALID,
                       "the input and the output overlap, but are not the same array");
    return job.op || pointwise_arguments->callback
               ? WEFFT_OK
               : check_factor(plan, wf_side_after(job.direction), pointwise_arguments, &ends[1]);
}
