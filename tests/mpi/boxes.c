/* Boxes such as users bring, and what must hold for the boxes of a plan. */
#include "boxes.h"

#include "harness.h"
#include "reference.h"

#include <inttypes.h>
#include <stdlib.h>
#include <string.h>

int64_t box_volume(const wefft_box *box, int ndim) {
    int64_t volume = 1;
    for (int d = 0; d < ndim; d++)
        volume *= box->count[d];
    return volume;
}

int64_t box_span(const wefft_box *box, int ndim) {
    int64_t span = 1;
    for (int d = 0; d < ndim; d++)
        span += (box->count[d] - 1) * box->stride[d];
    return box_volume(box, ndim) > 0 ? span : 0;
}

bool next_cell(cell *at, const wefft_box *box, int ndim, int64_t fields) {
    if (at->visited++ == 0) {
        memcpy(at->index, box->start, sizeof at->index);
        return box_volume(box, ndim) > 0 && fields > 0;
    }
    for (int d = ndim - 1; d >= 0; d--) {
        at->offset += box->stride[d];
        if (++at->index[d] < box->start[d] + box->count[d])
            return true;
        at->index[d] = box->start[d];
        at->offset -= box->count[d] * box->stride[d];
    }
    at->offset += box->field_stride;
    return ++at->number < fields;
}

void draw_grid(chance *source, int ranks, int length, int *grid) {
    for (int d = 0; d < length; d++)
        grid[d] = 1;
    for (int factor = 2; ranks > 1; factor++)
        for (; ranks % factor == 0; ranks /= factor)
            grid[draw_between(source, 0, length - 1)] *= factor;
}

/* Cuts a random one of the boxes so far in two, until there are `parts`. */
static void draw_cuts(chance *source, int ndim, const int64_t *shape, int parts, wefft_box *boxes) {
    for (int d = 0; d < ndim; d++)
        boxes[0].count[d] = shape[d];
    for (int made = 1; made < parts; made++) {
        wefft_box *low = &boxes[draw_between(source, 0, made - 1)], *high = &boxes[made];
        int axis = draw_between(source, 0, ndim - 1);
        int64_t count = low->count[axis];
        int64_t kept = count > 1 ? draw_between(source, 1, count - 1) : count;
        *high = *low;
        low->count[axis] = kept;
        high->start[axis] += kept;
        high->count[axis] -= kept;
    }
}

static void draw_strides(chance *source, const wefft_problem *problem, const int64_t *widths,
                         wefft_box *box) {
    int ndim = problem->ndim, order[WEFFT_MAX_DIMS] = {0};
    draw_permutation(source, ndim, order);
    bool permuted = one_in(source, 2), gapped = one_in(source, 2);
    int64_t stride = gapped && one_in(source, 3) ? draw_between(source, 2, 3) : 1;
    /* The fields come just before the axis at this place; at -2 their stride is left zero. */
    int fields_place = problem->batch > 1 ? draw_between(source, -2, ndim - 1) : -2;
    for (int place = ndim - 1; place >= -1; place--) {
        if (place == fields_place) {
            box->field_stride = stride;
            stride *= problem->batch;
        }
        if (place < 0)
            break;
        int axis = permuted ? order[place] : place;
        int64_t count = box->count[axis] + 2 * widths[axis];
        bool unused = count == 1 && one_in(source, 4);
        box->stride[axis] = unused ? 0 : stride;
        stride *= count > 1 ? count : 1;
        if (gapped && one_in(source, 2))
            stride += draw_between(source, 1, 5);
    }
}

/* In C order, from a given stride on. Returns the one that a further axis would have. */
static int64_t lay_out_densely(wefft_box *box, int ndim, const int64_t *widths, int64_t stride) {
    for (int d = ndim - 1; d >= 0; d--) {
        box->stride[d] = stride;
        stride *= box->count[d] ? box->count[d] + 2 * widths[d] : 1;
    }
    return stride;
}

wefft_box draw_box(MPI_Comm comm, const wefft_problem *problem, wefft_side side, box_style style,
                   uint64_t seed) {
    return draw_interior(comm, problem, side, style, seed, (int64_t[WEFFT_MAX_DIMS]){0});
}

wefft_box draw_interior(MPI_Comm comm, const wefft_problem *problem, wefft_side side,
                        box_style style, uint64_t seed, const int64_t *widths) {
    int ndim = problem->ndim, ranks = size_of(comm), rank = rank_in(comm);
    int64_t shape[WEFFT_MAX_DIMS];
    describe_side(problem, side, shape);
    chance shared = chance_for(seed, side == WEFFT_IN ? 'I' : 'O');
    wefft_box *boxes = allocate((size_t)ranks, sizeof *boxes);
    int *owners = allocate((size_t)ranks, sizeof *owners);
    int parts = one_in(&shared, 4) ? draw_between(&shared, 1, ranks) : ranks;
    if (style != BOXES_CUTS) {
        int grid[WEFFT_MAX_DIMS];
        draw_grid(&shared, parts, ndim, grid);
        for (int part = 0; part < parts; part++)
            boxes[part] = wefft_split(ndim, shape, grid, part);
    } else {
        draw_cuts(&shared, ndim, shape, parts, boxes);
    }
    draw_permutation(&shared, ranks, owners);
    wefft_box box = boxes[one_in(&shared, 2) ? owners[rank] : rank];
    int64_t dense = lay_out_densely(&box, ndim, widths, 1);
    memset(box.stride, 0, sizeof box.stride);
    box.field_stride = 0;
    chance own = chance_for(shared.state, (uint64_t)rank);
    if (style == BOXES_INTERLEAVED) {
        lay_out_densely(&box, ndim, widths, fields_of(problem));
        box.field_stride = 1;
    } else if (!one_in(&shared, 4)) {
        draw_strides(&own, problem, widths, &box);
    } else if (problem->batch > 1 && one_in(&own, 2)) {
        box.field_stride = dense + draw_between(&own, 0, 5);
    }
    free(boxes);
    free(owners);
    return box;
}

wefft_box *gather_boxes(MPI_Comm comm, const wefft_plan *plan, wefft_side side) {
    wefft_box mine = wefft_plan_box(plan, side);
    wefft_box *boxes = allocate((size_t)size_of(comm), sizeof *boxes);
    MPI_Allgather(&mine, sizeof mine, MPI_BYTE, boxes, sizeof mine, MPI_BYTE, comm);
    return boxes;
}

static bool overlap(const wefft_box *one, const wefft_box *other, int ndim) {
    for (int d = 0; d < ndim; d++)
        if (one->start[d] >= other->start[d] + other->count[d] ||
            other->start[d] >= one->start[d] + one->count[d])
            return false;
    return box_volume(one, ndim) > 0 && box_volume(other, ndim) > 0;
}

static void check_tiling(const wefft_box *boxes, int ranks, int ndim, const int64_t *shape) {
    int64_t uncovered = 1;
    for (int d = 0; d < ndim; d++)
        uncovered *= shape[d];
    for (int rank = 0; rank < ranks; rank++) {
        const wefft_box *box = &boxes[rank];
        uncovered -= box_volume(box, ndim);
        for (int d = 0; d < ndim; d++)
            expect(box->start[d] >= 0 && box->count[d] >= 0 &&
                       box->start[d] + box->count[d] <= shape[d],
                   "rank %d's box leaves the array along axis %d", rank, d);
        for (int other = 0; other < rank; other++)
            expect(!overlap(box, &boxes[other], ndim), "boxes %d and %d overlap", other, rank);
    }
    expect(uncovered == 0, "the boxes miss %" PRId64 " elements", uncovered);
}

/* Returns the elements that a box with some in it spans. */
static int64_t check_layout(const wefft_box *box, const wefft_box *given, int ndim,
                            int64_t fields) {
    bool strided = false;
    for (int d = 0; given && d < ndim; d++) {
        strided |= given->stride[d] != 0;
        expect(box->start[d] == given->start[d] && box->count[d] == given->count[d],
               "the user's box was changed along axis %d", d);
    }
    int64_t dense = 1, span = 1;
    for (int d = ndim - 1; d >= 0; d--) {
        int64_t wanted = strided ? given->stride[d] : dense;
        expect(box->stride[d] == wanted || (strided && box->count[d] == 1),
               "stride %d is %" PRId64 ", not %" PRId64, d, box->stride[d], wanted);
        span += (box->count[d] - 1) * wanted;
        dense *= box->count[d];
    }
    int64_t between = given && given->field_stride ? given->field_stride : span;
    expect(fields == 1 || box->field_stride == between,
           "the field stride is %" PRId64 ", not %" PRId64, box->field_stride, between);
    return span + (fields - 1) * between;
}

/* Asks for each rank's box, and for the owners of its first and last element. */
static void check_queries(const wefft_plan *plan, wefft_side side, const wefft_box *boxes,
                          int ranks, int ndim) {
    for (int rank = 0; rank < ranks; rank++) {
        wefft_box told = wefft_plan_box_of(plan, side, rank);
        int64_t last[WEFFT_MAX_DIMS];
        if (box_volume(&boxes[rank], ndim) == 0) {
            expect(box_volume(&told, ndim) == 0, "wefft_plan_box_of fills rank %d's box", rank);
            continue;
        }
        check_layout(&told, NULL, ndim, 1);
        for (int d = 0; d < ndim; d++) {
            expect(told.start[d] == boxes[rank].start[d] && told.count[d] == boxes[rank].count[d],
                   "wefft_plan_box_of is wrong about rank %d along axis %d", rank, d);
            last[d] = told.start[d] + told.count[d] - 1;
        }
        expect(wefft_plan_owner(plan, side, told.start) == rank &&
                   wefft_plan_owner(plan, side, last) == rank,
               "wefft_plan_owner is wrong about the corners of rank %d", rank);
    }
}

void check_boxes(MPI_Comm comm, const wefft_plan *plan, const wefft_problem *problem,
                 wefft_side side) {
    int64_t shape[WEFFT_MAX_DIMS];
    wefft_type type = describe_side(problem, side, shape);
    wefft_box *boxes = gather_boxes(comm, plan, side), *mine = &boxes[rank_in(comm)];
    if (rank_in(comm) == 0)
        check_tiling(boxes, size_of(comm), problem->ndim, shape);
    int64_t span = 0;
    if (box_volume(mine, problem->ndim) > 0)
        span = check_layout(mine, side == WEFFT_IN ? problem->in : problem->out, problem->ndim,
                            fields_of(problem));
    check_queries(plan, side, boxes, size_of(comm), problem->ndim);
    expect(wefft_plan_bytes(plan, side) == (size_t)span * element_bytes(type),
           "the plan reports %zu bytes for a box that spans %" PRId64 " elements",
           wefft_plan_bytes(plan, side), span);
    free(boxes);
}
