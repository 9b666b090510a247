/* The trials' operator, as a function and as source. */
#include "mixing.h"

#include <inttypes.h>

/* Sums over the points that the operator has seen, which no other set of points is likely to have.
 */
typedef struct {
    uint64_t points, marks;
} tally;

typedef struct {
    tally seen;
    const trial *wanted;
    wefft_type type;
    int faults;
} host_context;

double mixing_weight(int64_t from_field, int64_t to_field, const int64_t *index, int ndim) {
    int64_t sum = 3 * from_field + 5 * to_field;
    for (int d = 0; d < ndim; d++)
        sum += (d + 1) * index[d];
    return (double)(sum % 11 - 5) / 8;
}

/* With the names of the kernels' own macros, which a user's source may use too. */
static const char source[] =
    "const int FROM = sizeof from / sizeof *from, TO = sizeof to / sizeof *to;\n"
    "long long INDEX = 0;\n"
    "unsigned long long mark = 0;\n"
    "for (int d = 0; d < int(sizeof index / sizeof *index); d++) {\n"
    "    INDEX += (d + 1) * index[d];\n"
    "    mark = 1000003 * mark + index[d] + 1;\n"
    "}\n"
    "for (int j = 0; j < TO; j++)\n"
    "    for (int i = 0; i < FROM; i++)\n"
    "        to[j] += from[i] * (real((INDEX + 3 * i + 5 * j) % 11 - 5) / 8);\n"
    "atomicAdd((unsigned long long *)context, 1ULL);\n"
    "atomicAdd((unsigned long long *)context + 1, mark * mark * mark); // to the very end";

static uint64_t mark_of(const int64_t *index, int ndim) {
    uint64_t mark = 0;
    for (int d = 0; d < ndim; d++)
        mark = 1000003 * mark + (uint64_t)index[d] + 1;
    return mark * mark * mark;
}

static bool keeps_promises(const wefft_points *points, const host_context *context) {
    const trial *wanted = context->wanted;
    int64_t size = 1, bytes = points->box.field_stride * (int64_t)element_bytes(context->type);
    bool is_dense = true;
    for (int d = wanted->problem.ndim - 1; d >= 0; size *= points->box.count[d--])
        is_dense &= points->box.stride[d] == size;
    const char *from = points->from, *to = points->to;
    return is_dense && points->size == size && size > 0 && points->box.field_stride >= size &&
           (from + wanted->fields[0] * bytes <= to || to + wanted->fields[1] * bytes <= from);
}

static void mix(const wefft_points *points, void *opaque) {
    host_context *context = opaque;
    const trial *wanted = context->wanted;
    int ndim = wanted->problem.ndim;
    int64_t bytes = (int64_t)element_bytes(context->type), apart = points->box.field_stride * bytes;
    uint64_t marks = 0;
    for (cell at = {0}; next_cell(&at, &points->box, ndim, 1); marks += mark_of(at.index, ndim))
        for (int j = 0; j < wanted->fields[1]; j++) {
            double complex sum = 0;
            for (int i = 0; i < wanted->fields[0]; i++)
                sum += mixing_weight(i, j, at.index, ndim) *
                       read_element((const char *)points->from + i * apart + at.offset * bytes,
                                    context->type);
            write_element((char *)points->to + j * apart + at.offset * bytes, context->type, sum);
        }
    __atomic_fetch_add(&context->seen.points, (uint64_t)points->size, __ATOMIC_RELAXED);
    __atomic_fetch_add(&context->seen.marks, marks, __ATOMIC_RELAXED);
    __atomic_fetch_add(&context->faults, !keeps_promises(points, context), __ATOMIC_RELAXED);
}

wefft_operator mixing_operator(const trial *wanted) {
    return (wefft_operator){wanted->side, wanted->fields[0], wanted->fields[1], mix,
                            .source = source};
}

static wefft_status apply_on_gpu(wefft_plan *plan, const void *from, void *to, tally *seen) {
    void *context = NULL;
    expect_ok(wefft_allocate(plan, sizeof *seen, &context), "allocating");
    expect_ok(wefft_copy(plan, context, seen, sizeof *seen), "copying");
    wefft_status status = wefft_apply(plan, from, to, context);
    expect_ok(wefft_copy(plan, seen, context, sizeof *seen), "copying");
    wefft_free(context);
    return status;
}

wefft_status apply_mixing(wefft_plan *plan, const trial *wanted, const void *from, void *to) {
    int64_t shape[WEFFT_MAX_DIMS];
    host_context context = {.wanted = wanted,
                            .type = describe_side(&wanted->problem, wanted->side, shape)};
    wefft_status status = settings.platform == WEFFT_HOST
                              ? wefft_apply(plan, from, to, &context)
                              : apply_on_gpu(plan, from, to, &context.seen);
    wefft_box box = wefft_plan_box(plan, wanted->side);
    tally held = {0};
    for (cell at = {0}; next_cell(&at, &box, wanted->problem.ndim, 1); held.points++)
        held.marks += mark_of(at.index, wanted->problem.ndim);
    expect(status != WEFFT_OK ||
               (context.seen.points == held.points && context.seen.marks == held.marks),
           "the operator saw %" PRIu64 " points, and not just the %" PRIu64 " of the box",
           context.seen.points, held.points);
    expect(context.faults == 0, "the function's arrays were not dense and apart");
    return status;
}
