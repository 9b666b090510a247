/* Saving a plan's arrays to files, and loading them. */
#include "api/arrays.h"
#include "comm/agree.h"
#include "comm/collectives.h"
#include "core/paths.h"
#include "core/sizes.h"
#include "files/npy_file.h"

#include <inttypes.h>
#include <stdlib.h>
#include <string.h>

typedef enum { SAVE, LOAD, LOAD_CONVERTED } action;

typedef struct {
    action action;
    wefft_side side;
    const int64_t *fields; /* NULL: the plan's */
    void *array;
    const char *path;
} order;

/* What all ranks must have alike. */
typedef struct {
    int64_t action, side;
    int64_t fields; /* 0: one, without an axis in the file */
    char path[PATH_MAX];
} terms;

/* An operator has fields on the side of wefft_apply's arrays. */
static wefft_status find_fields(const wefft_plan *plan, wefft_side side, int64_t *fields) {
    const wf_operator *op = plan->instance.op;
    *fields = plan->request.problem.batch;
    if (op && side != op->side) {
        *fields = op->fields[WF_FIELDS_BEFORE];
        if (*fields != op->fields[WF_FIELDS_AFTER])
            return wf_fail(WEFFT_INVALID,
                           "the operator's arrays have %" PRId64 " and %" PRId64 " fields; say how "
                           "many this one has, by wefft_save_fields or wefft_load_fields",
                           *fields, op->fields[WF_FIELDS_AFTER]);
    }
    *fields = *fields == 1 ? 0 : *fields;
    return WEFFT_OK;
}

static wefft_status find_terms(const wefft_plan *plan, const order *wanted, terms *found) {
    WF_REQUIRE_IDLE(plan);
    if (wanted->side != WEFFT_IN && wanted->side != WEFFT_OUT)
        return wf_fail(WEFFT_INVALID, "the side is %d, which is no wefft_side", (int)wanted->side);
    if (!wanted->path || strlen(wanted->path) >= PATH_MAX)
        return wf_fail(WEFFT_INVALID, "the path is %s", wanted->path ? "too long" : "NULL");
    *found = (terms){wanted->action, wanted->side, .fields = wanted->fields ? *wanted->fields : 0};
    memcpy(found->path, wanted->path, strlen(wanted->path));
    return wanted->fields ? WEFFT_OK : find_fields(plan, wanted->side, &found->fields);
}

/* The array may have more fields than the plan, unless those are interleaved. */
static wefft_status find_view(const wefft_plan *plan, const terms *agreed, wf_view *view) {
    const wf_problem *problem = &plan->instance.global.problem;
    *view = plan->instance.view[agreed->side];
    view->region.count[WF_BATCH_AXIS] = 1;
    int64_t span = wf_view_span(view), stride = span > 0 ? view->stride[WF_BATCH_AXIS] : 0;
    wf_region field = wf_region_whole(problem->shape[agreed->side]);
    int64_t widest = wf_max(wf_max(stride, span), wf_region_volume(&field));
    if (agreed->fields < 0 || wf_capped_product(agreed->fields, widest) > WF_MAX_ELEMENTS)
        return wf_fail(WEFFT_INVALID, "the array cannot have %" PRId64 " fields", agreed->fields);
    int64_t planned = plan->instance.op && agreed->side != plan->instance.op->side
                          ? wf_most_fields(plan->instance.op)
                          : problem->batch;
    if (agreed->fields > planned && stride < span)
        return wf_fail(WEFFT_INVALID,
                       "the box interleaves %" PRId64 " fields, and has no room for %" PRId64,
                       planned, agreed->fields);
    view->region.count[WF_BATCH_AXIS] = wf_max(agreed->fields, 1);
    return WEFFT_OK;
}

static wefft_status compare_terms(const wf_team *team, const terms *mine) {
    terms first = *mine;
    WF_TRY(wf_broadcast(team->comm, &first, sizeof first, 0));
    if (strcmp(first.path, mine->path) != 0)
        return wf_fail(WEFFT_INVALID,
                       "the ranks share one file, but the path is %s, and rank 0's %s",
                       wf_format_path(mine->path).text, wf_format_path(first.path).text);
    if (memcmp(&first, mine, sizeof first) != 0)
        return wf_fail(WEFFT_INVALID,
                       "the ranks disagree on the side, the fields or the call for %s",
                       wf_format_path(mine->path).text);
    return WEFFT_OK;
}

static wefft_status move_on_host(const wefft_plan *plan, const terms *agreed, wf_array array) {
    const wf_global_plan *global = &plan->instance.global;
    const wf_problem *problem = &global->problem;
    wf_distributed_array values = {&plan->request.team,
                                   &global->layout[agreed->side],
                                   problem->shape[agreed->side],
                                   problem->ndim,
                                   wf_max(agreed->fields, 1),
                                   problem->type[agreed->side],
                                   array};
    if (agreed->action == SAVE)
        return wf_npy_save(&values, agreed->fields > 0, agreed->path);
    return wf_npy_load(&values, agreed->fields > 0, agreed->action == LOAD_CONVERTED, agreed->path);
}

/* A GPU's array goes through a copy of its span on the host. Gaps and ghost cells make the trip
 * too, and so keep their values. */
static wefft_status move_through_host(wefft_plan *plan, const terms *agreed, const wf_view *view,
                                      void *array) {
    const wf_problem *problem = &plan->instance.global.problem;
    int64_t span = wf_view_span(view);
    size_t bytes = (size_t)(span * wf_element_bytes(problem->type[agreed->side]));
    bool is_overwritten = agreed->action != SAVE && !problem->halo.is_wanted &&
                          wf_region_volume(&view->region) == span;
    char *copy = malloc(bytes + 1);
    wefft_status status = copy ? WEFFT_OK : wf_out_of_memory("the array's copy on the host");
    if (status == WEFFT_OK && !is_overwritten)
        status = wefft_copy(plan, copy, array, bytes);
    status = wf_agree(plan->request.team.comm, status);
    if (status == WEFFT_OK)
        status = move_on_host(plan, agreed, (wf_array){copy, view});
    if (status == WEFFT_OK && agreed->action != SAVE)
        status = wf_agree(plan->request.team.comm, wefft_copy(plan, array, copy, bytes));
    free(copy);
    return status;
}

static wefft_status admit(wefft_plan *plan, const order *wanted, terms *mine, wf_view *view) {
    WF_TRY(find_terms(plan, wanted, mine));
    WF_TRY(find_view(plan, mine, view));
    wf_enter(plan);
    wefft_status status =
        wf_check_stored_array(plan, wanted->side, view, wanted->array, wanted->action != SAVE);
    wf_leave(plan);
    return status;
}

static wefft_status move(wefft_plan *plan, const order *wanted) {
    wf_call call = wanted->action == SAVE ? WF_SAVES : WF_LOADS;
    wefft_status status = wf_take_refusal();
    WF_TRY(wf_check_plan(plan, call, wanted->action == SAVE ? "save" : "load"));
    terms mine = {0};
    wf_view view = {0};
    if (status == WEFFT_OK)
        status = admit(plan, wanted, &mine, &view);
    WF_TRY(wf_open_call(plan, call, status));
    WF_TRY(status);
    WF_TRY(wf_agree(plan->request.team.comm, compare_terms(&plan->request.team, &mine)));
    if (plan->instance.platform->uses_host_memory)
        return move_on_host(plan, &mine, (wf_array){wanted->array, &view});
    return move_through_host(plan, &mine, &view, wanted->array);
}

wefft_status wefft_save(wefft_plan *plan, wefft_side side, const void *array, const char *path) {
    return move(plan, &(order){SAVE, side, NULL, (void *)array, path});
}

wefft_status wefft_load(wefft_plan *plan, wefft_side side, void *array, const char *path) {
    return move(plan, &(order){LOAD, side, NULL, array, path});
}

wefft_status wefft_save_fields(wefft_plan *plan, wefft_side side, int64_t fields, const void *array,
                               const char *path) {
    return move(plan, &(order){SAVE, side, &fields, (void *)array, path});
}

wefft_status wefft_load_fields(wefft_plan *plan, wefft_side side, int64_t fields, void *array,
                               const char *path) {
    return move(plan, &(order){LOAD, side, &fields, array, path});
}

wefft_status wefft_load_converted(wefft_plan *plan, wefft_side side, void *array,
                                  const char *path) {
    return move(plan, &(order){LOAD_CONVERTED, side, NULL, array, path});
}

wefft_status wefft_read_header(const char *path, wefft_file_header *header) {
    if (!path || !header)
        return wf_fail(WEFFT_INVALID, "the %s is NULL", path ? "header" : "path");
    wf_file file = {.name = path};
    wf_npy_header found = {0};
    wefft_status status = wf_file_open(&file, path);
    if (status == WEFFT_OK)
        status = wf_file_read_header(&file, &found);
    WF_TRY(wf_file_close(&file, status));
    *header = (wefft_file_header){found.ndim, .type = wf_npy_nearest_type(found.element),
                                  .element_bytes = found.element.bytes,
                                  .fortran_order = found.fortran_order};
    memcpy(header->shape, found.shape, sizeof header->shape);
    return WEFFT_OK;
}
