/* Fortran's arrays: checking them against boxes, and pointing them at boxes. */
#include "shim.h"

#include <inttypes.h>
#include <string.h>

enum { TYPES = 4, LIST_SIZE = 128 };

static const struct {
    CFI_type_t code;
    CFI_index_t bytes;
    const char *name;
} types[TYPES] = {[WEFFT_F64] = {CFI_type_double, 8, "real(real64)"},
                  [WEFFT_F32] = {CFI_type_float, 4, "real(real32)"},
                  [WEFFT_C128] = {CFI_type_double_Complex, 16, "complex(real64)"},
                  [WEFFT_C64] = {CFI_type_float_Complex, 8, "complex(real32)"}};

/* A box as a Fortran array. The fields are one more axis, which is always filled in. */
typedef struct {
    int rank; /* with that axis if there is a batch */
    CFI_dim_t dim[WEFFT_MAX_DIMS + 1];
    CFI_index_t span; /* in bytes */
} layout;

static layout layout_of(const wefft_box *box, int ndim, int64_t fields, wefft_type type) {
    CFI_index_t bytes = types[type].bytes;
    layout result = {.rank = ndim + (fields > 1), .span = bytes};
    for (int d = 0; d < ndim; d++)
        result.dim[ndim - 1 - d] = (CFI_dim_t){.lower_bound = box->start[d] + 1,
                                               .extent = box->count[d],
                                               .sm = box->stride[d] * bytes};
    result.dim[ndim] =
        (CFI_dim_t){.lower_bound = 1, .extent = fields, .sm = box->field_stride * bytes};
    bool is_empty = false;
    for (int d = 0; d <= ndim; d++) {
        result.span += (result.dim[d].extent - 1) * result.dim[d].sm;
        is_empty |= result.dim[d].extent == 0;
    }
    result.span = is_empty ? 0 : result.span;
    return result;
}

/* -1 if it has none of Wefft's types. */
static int type_of(const CFI_cdesc_t *array) {
    for (int type = 0; type < TYPES; type++)
        if (array->type == types[type].code)
            return type;
    return -1;
}

static bool is_address(const CFI_cdesc_t *array) {
    return array->rank == 0 && array->type == CFI_type_struct && array->elem_len == sizeof(void *);
}

static bool is_of_assumed_size(const CFI_cdesc_t *array) {
    return array->rank > 0 && array->dim[array->rank - 1].extent == -1;
}

#define ASSUMED_SIZE                                                                               \
    "is of assumed size, which cannot be checked; pass a section with an upper bound on its last " \
    "axis, as in u(:, :n)"

void *wefft_f_address(const CFI_cdesc_t *array) {
    return is_address(array) ? *(void **)array->base_addr : array->base_addr;
}

/* The extents, or with an element's size the strides, as "(4, 5, 6)". */
static const char *listed(const CFI_dim_t *dim, int rank, size_t element, char text[LIST_SIZE]) {
    size_t used = 0;
    for (int d = 0; d < rank && used < LIST_SIZE; d++)
        used += (size_t)snprintf(text + used, LIST_SIZE - used, "%s%td%s", d ? ", " : "(",
                                 element ? dim[d].sm / (CFI_index_t)element : dim[d].extent,
                                 d == rank - 1 ? ")" : "");
    return text;
}

/* Axes of one element may be left off the end, or added there. */
static bool has_shape(const CFI_cdesc_t *array, const layout *wanted) {
    for (int d = 0; d < array->rank || d < wanted->rank; d++)
        if ((d < array->rank ? array->dim[d].extent : 1) !=
            (d < wanted->rank ? wanted->dim[d].extent : 1))
            return false;
    return true;
}

static bool has_strides(const CFI_cdesc_t *array, const layout *wanted) {
    for (int d = 0; d < array->rank && d < wanted->rank; d++)
        if (array->dim[d].extent > 1 && array->dim[d].sm != wanted->dim[d].sm)
            return false;
    return true;
}

/* -1 if there are gaps, or the size is unknown. */
static int64_t contiguous_bytes(const CFI_cdesc_t *array) {
    int64_t bytes = (int64_t)array->elem_len;
    bool has_gaps = false;
    for (int d = 0; d < array->rank; d++) {
        has_gaps |= array->dim[d].extent > 1 && array->dim[d].sm != bytes;
        bytes *= array->dim[d].extent;
    }
    return bytes < 0 || (has_gaps && bytes > 0) ? -1 : bytes;
}

static wefft_status check(const wefft_f_plan *plan, const CFI_cdesc_t *array, const layout *wanted,
                          wefft_type type, const char *subject) {
    char has[LIST_SIZE], needs[LIST_SIZE];
    if (!array || !array->base_addr)
        return wefft_f_refuse("%s is missing, or not allocated", subject);
    if (is_address(array))
        return wefft_f_address(array) ? WEFFT_OK : wefft_f_refuse("%s is c_null_ptr", subject);
    if (array->rank == 0)
        return wefft_f_refuse("%s is a scalar; a call takes only arrays, or only type(c_ptr)",
                              subject);
    if (is_of_assumed_size(array))
        return wefft_f_refuse("%s " ASSUMED_SIZE, subject);
    int given = type_of(array);
    bool is_flat =
        array->rank == 1 && contiguous_bytes(array) >= 0 && (wanted->rank > 1 || plan->in_place);
    bool serves_both_sides =
        is_flat && plan->in_place && (given == (int)plan->type[0] || given == (int)plan->type[1]);
    if (given != (int)type && !serves_both_sides)
        return wefft_f_refuse("%s is %s, but the plan needs %s", subject,
                              given < 0 ? "of another type, or part of one" : types[given].name,
                              types[type].name);
    if (is_flat && contiguous_bytes(array) < wanted->span)
        return wefft_f_refuse("%s has %td elements, but the box spans %td", subject,
                              array->dim[0].extent,
                              (wanted->span + types[given].bytes - 1) / types[given].bytes);
    if (!is_flat && !has_shape(array, wanted))
        return wefft_f_refuse("%s has the shape %s, but the box has %s", subject,
                              listed(array->dim, array->rank, 0, has),
                              listed(wanted->dim, wanted->rank, 0, needs));
    if (!is_flat && !has_strides(array, wanted))
        return wefft_f_refuse("%s has the strides %s, but the box has %s; copy the section, or "
                              "create the plan with a box that has its margin or strides",
                              subject, listed(array->dim, array->rank, array->elem_len, has),
                              listed(wanted->dim, wanted->rank, array->elem_len, needs));
    return WEFFT_OK;
}

static void *checked(const wefft_f_plan *plan, wefft_side side, int64_t fields, wefft_type type,
                     const CFI_cdesc_t *array, const char *role) {
    wefft_box box = wefft_plan_box(plan->handle, side);
    layout wanted = layout_of(&box, plan->ndim, fields, type);
    if (wanted.span == 0)
        return NULL;
    char subject[48];
    (void)snprintf(subject, sizeof subject, "the %s", role);
    return check(plan, array, &wanted, type, subject) == WEFFT_OK ? wefft_f_address(array) : NULL;
}

void *wefft_f_data(const wefft_f_plan *plan, wefft_side side, const CFI_cdesc_t *array,
                   const char *role) {
    return checked(plan, side, plan->batch, plan->type[side], array, role);
}

void *wefft_f_fields(const wefft_f_plan *plan, wefft_side side, int64_t fields,
                     const CFI_cdesc_t *array, const char *role) {
    return checked(plan, side, fields, plan->type[side == WEFFT_OUT], array, role);
}

/* Whether the array has the box's shape, but for axes of one element. If so, sets its strides. */
static bool repeats(const CFI_cdesc_t *array, const wefft_box *box, int ndim, int64_t *strides) {
    int64_t own[WEFFT_MAX_DIMS] = {0};
    bool has_short_axis = false;
    if (array->rank != ndim || !array->base_addr)
        return false;
    for (int d = 0; d < ndim; d++) {
        const CFI_dim_t *dim = &array->dim[ndim - 1 - d];
        if (dim->extent != 1 &&
            (dim->extent != box->count[d] || dim->sm % (CFI_index_t)array->elem_len != 0))
            return false;
        has_short_axis |= dim->extent < box->count[d];
        own[d] = dim->extent == 1 ? 0 : dim->sm / (CFI_index_t)array->elem_len;
    }
    if (has_short_axis)
        memcpy(strides, own, sizeof own);
    return has_short_axis;
}

void *wefft_f_factor(const wefft_f_plan *plan, wefft_side side, const CFI_cdesc_t *array, int *type,
                     int64_t *strides) {
    wefft_box box = wefft_plan_box(plan->handle, side);
    memcpy(strides, box.stride, sizeof box.stride);
    int stated = *type == -1 ? type_of(array) : *type;
    bool is_known = stated >= 0 && stated < TYPES;
    *type = is_known ? stated : (int)plan->type[side];
    if (is_known && repeats(array, &box, plan->ndim, strides))
        return array->base_addr;
    if (is_known || !is_address(array) || wefft_plan_bytes(plan->handle, side) == 0)
        return checked(plan, side, 1, *type, array, "factor");
    wefft_f_refuse("factor_type is %d, which is no type of Wefft's", stated);
    return NULL;
}

static wefft_status point(CFI_cdesc_t *pointer, wefft_type type, const wefft_f_plan *plan,
                          wefft_side side, void *memory, const wefft_tile *tile) {
    if (!plan->handle)
        return wefft_f_refuse("the plan has not been created");
    if (side != WEFFT_IN && side != WEFFT_OUT)
        return wefft_f_refuse("the side is %d; it must be WEFFT_IN or WEFFT_OUT", (int)side);
    if (type != plan->type[side])
        return wefft_f_refuse("the pointer is %s, but the plan needs %s", types[type].name,
                              types[plan->type[side]].name);
    if (pointer->rank != plan->ndim + 1 && (pointer->rank != plan->ndim || plan->batch > 1))
        return wefft_f_refuse("the pointer has rank %d, but the plan needs rank %d", pointer->rank,
                              plan->ndim + (plan->batch > 1));
    if (!tile && !memory)
        return wefft_f_refuse("the memory is c_null_ptr");
    wefft_box box = tile ? tile->box : wefft_plan_box(plan->handle, side);
    layout wanted = layout_of(&box, plan->ndim, tile ? tile->fields : plan->batch, type);
    wanted.dim[plan->ndim].lower_bound += tile ? tile->first_field : 0;
    CFI_index_t lower[WEFFT_MAX_DIMS + 1], extents[WEFFT_MAX_DIMS + 1];
    for (int d = 0; d < pointer->rank; d++) {
        lower[d] = wanted.dim[d].lower_bound;
        extents[d] = wanted.dim[d].extent;
    }
    CFI_CDESC_T(WEFFT_MAX_DIMS + 1) storage;
    CFI_cdesc_t *target = (CFI_cdesc_t *)&storage;
    CFI_establish(target, tile ? tile->data : memory, CFI_attribute_pointer, types[type].code, 0,
                  pointer->rank, extents);
    for (int d = 0; d < pointer->rank; d++)
        if (wanted.span > 0 && extents[d] > 1)
            target->dim[d].sm = wanted.dim[d].sm;
    return CFI_setpointer(pointer, target, lower) == CFI_SUCCESS
               ? WEFFT_OK
               : wefft_f_refuse("the Fortran runtime cannot set the pointer");
}

wefft_status wefft_f_point_f64(CFI_cdesc_t *pointer, const wefft_f_plan *plan, wefft_side side,
                               void *memory, const wefft_tile *tile) {
    return point(pointer, WEFFT_F64, plan, side, memory, tile);
}

wefft_status wefft_f_point_f32(CFI_cdesc_t *pointer, const wefft_f_plan *plan, wefft_side side,
                               void *memory, const wefft_tile *tile) {
    return point(pointer, WEFFT_F32, plan, side, memory, tile);
}

wefft_status wefft_f_point_c128(CFI_cdesc_t *pointer, const wefft_f_plan *plan, wefft_side side,
                                void *memory, const wefft_tile *tile) {
    return point(pointer, WEFFT_C128, plan, side, memory, tile);
}

wefft_status wefft_f_point_c64(CFI_cdesc_t *pointer, const wefft_f_plan *plan, wefft_side side,
                               void *memory, const wefft_tile *tile) {
    return point(pointer, WEFFT_C64, plan, side, memory, tile);
}

wefft_status wefft_f_copy(const wefft_f_plan *plan, const CFI_cdesc_t *to, const CFI_cdesc_t *from,
                          int64_t bytes) {
    for (int i = 0; i < 2; i++) {
        const CFI_cdesc_t *array = i ? to : from;
        const char *role = i ? "target" : "source";
        if (is_address(array))
            continue;
        if (array->base_addr && is_of_assumed_size(array))
            return wefft_f_refuse("the copy's %s " ASSUMED_SIZE, role);
        int64_t size = array->base_addr ? contiguous_bytes(array) : 0;
        if (size < 0)
            return wefft_f_refuse("the copy's %s is not contiguous", role);
        bytes = bytes < 0 ? size : bytes;
        if (size != bytes)
            return wefft_f_refuse("the copy has %" PRId64 " bytes, but its %s has %" PRId64, bytes,
                                  role, size);
    }
    if (bytes > 0 && (!wefft_f_address(to) || !wefft_f_address(from)))
        return wefft_f_refuse("cannot copy to or from c_null_ptr");
    return wefft_copy(plan->handle, wefft_f_address(to), wefft_f_address(from), (size_t)bytes);
}
