/* Runs a halo's plan in both directions, and checks all that the library promises of it. */
#include "halo_trial.h"

#include <inttypes.h>
#include <stdlib.h>
#include <string.h>

typedef struct {
    MPI_Comm comm;
    const wefft_halo *halo;
    field whole; /* it has no values */
    int64_t volume;
    wefft_box ghosted, interior;
    buffer array;
} ghosted_array;

static bool next_in(cell *at, const ghosted_array *all) {
    return next_cell(at, &all->ghosted, all->whole.ndim, all->whole.fields);
}

/* The place, among all fields, of the element that a cell is or mirrors; -1 if there is none. */
static int64_t mirrored_by(const ghosted_array *all, const cell *at) {
    int64_t index[WEFFT_MAX_DIMS];
    for (int d = 0; d < all->whole.ndim; d++) {
        int64_t length = all->whole.shape[d];
        index[d] = (at->index[d] % length + length) % length;
        if (index[d] != at->index[d] && !all->halo->periodic[d])
            return -1;
    }
    return at->number * all->volume + position_in(&all->whole, index);
}

static bool is_interior(const ghosted_array *all, const cell *at) {
    for (int d = 0; d < all->whole.ndim; d++)
        if (at->index[d] < all->interior.start[d] ||
            at->index[d] >= all->interior.start[d] + all->interior.count[d])
            return false;
    return true;
}

static char *address_of(const ghosted_array *all, const cell *at) {
    return element_at(&all->array, at->offset, all->whole.type);
}

/* Sums of them stay exact, and those for doubles do not fit a float. */
static double complex whole_number(const ghosted_array *all, int purpose, int64_t place) {
    chance source = chance_for(all->whole.seed + ((uint64_t)purpose << 40), (uint64_t)place);
    int64_t bound = is_single(all->whole.type) ? 1 << 8 : 1 << 29;
    double real = draw_between(&source, -bound, bound);
    return is_real(all->whole.type) ? real : real + I * draw_between(&source, -bound, bound);
}

/* What the fill starts from, and what the sum does. */
static double complex owned_value(const ghosted_array *all, int64_t place) {
    return whole_number(all, 0, place);
}

static double complex deposit(const ghosted_array *all, const cell *at) {
    return whole_number(all, 1 + rank_in(all->comm), at->visited);
}

/* Modulo 2^64. */
static uint64_t inner_product(double complex one, double complex other) {
    return (uint64_t)(int64_t)creal(one) * (uint64_t)(int64_t)creal(other) +
           (uint64_t)(int64_t)cimag(one) * (uint64_t)(int64_t)cimag(other);
}

/* Returns the cell's value, or zero if that is wrong, and puts the filler back. */
static double complex take_cell(const ghosted_array *all, const cell *at, double complex wanted,
                                const char *action) {
    char *address = address_of(all, at);
    double complex found = read_element(address, all->whole.type);
    for (size_t done = 0; done < element_bytes(all->whole.type); done += sizeof all->array.filler)
        memcpy(address + done, &all->array.filler, sizeof all->array.filler);
    if (found == wanted)
        return found;
    text index = {0};
    for (int d = 0; d < all->whole.ndim; d++)
        append(&index, "[%" PRId64 "]", at->index[d]);
    expect(false, "after the %s, field %" PRId64 ", %s cell %s is %.12g%+.12gi, not %.12g%+.12gi",
           action, at->number, is_interior(all, at) ? "interior" : "ghost", index.characters,
           creal(found), cimag(found), creal(wanted), cimag(wanted));
    return 0;
}

static void run_halo(const ghosted_array *all, wefft_direction direction) {
    upload(&all->array);
    expect_ok((direction == WEFFT_FORWARD ? wefft_forward : wefft_backward)(
                  all->array.plan, all->array.pointer, all->array.pointer),
              "the run");
    download(&all->array);
}

/* Returns this rank's part of <fill x, y>. Cells that mirror nothing hold filler, like the gaps. */
static uint64_t check_fill(const ghosted_array *all) {
    for (cell at = {0}; next_in(&at, all);)
        if (is_interior(all, &at))
            write_element(address_of(all, &at), all->whole.type,
                          owned_value(all, mirrored_by(all, &at)));
    run_halo(all, WEFFT_FORWARD);
    uint64_t product = 0;
    for (cell at = {0}; next_in(&at, all);) {
        int64_t place = mirrored_by(all, &at);
        if (place >= 0)
            product += inner_product(take_cell(all, &at, owned_value(all, place), "fill"),
                                     deposit(all, &at));
    }
    expect_only_filler(&all->array);
    return product;
}

/* Returns this rank's part of <x, sum y>. The ghost cells keep their values. */
static uint64_t check_sum(const ghosted_array *all) {
    int64_t count = all->whole.fields * all->volume;
    double complex *sums = allocate((size_t)count, sizeof *sums);
    for (cell at = {0}; next_in(&at, all);) {
        int64_t place = mirrored_by(all, &at);
        if (place < 0)
            continue;
        write_element(address_of(all, &at), all->whole.type, deposit(all, &at));
        sums[place] += deposit(all, &at);
    }
    MPI_Allreduce(MPI_IN_PLACE, sums, (int)(2 * count), MPI_DOUBLE, MPI_SUM, all->comm);
    run_halo(all, WEFFT_BACKWARD);
    uint64_t product = 0;
    for (cell at = {0}; next_in(&at, all);) {
        int64_t place = mirrored_by(all, &at);
        if (is_interior(all, &at))
            product +=
                inner_product(take_cell(all, &at, sums[place], "sum"), owned_value(all, place));
        else if (place >= 0)
            take_cell(all, &at, deposit(all, &at), "sum");
    }
    expect_only_filler(&all->array);
    free(sums);
    return product;
}

static void check_ghosted_box(const ghosted_array *all, const wefft_box *given, int64_t offset) {
    const wefft_box *outer = &all->ghosted, *inner = &all->interior;
    for (int d = 0; d < all->whole.ndim; d++) {
        int64_t width = all->halo->width[d];
        expect(outer->start[d] == inner->start[d] - width &&
                   outer->count[d] == inner->count[d] + 2 * width &&
                   outer->stride[d] == inner->stride[d],
               "the ghosted box is not the interior and its margins along axis %d", d);
        expect(!given ||
                   (inner->start[d] == given->start[d] && inner->count[d] == given->count[d] &&
                    (!given->stride[d] || outer->count[d] == 1 ||
                     inner->stride[d] == given->stride[d])),
               "the user's box was changed along axis %d", d);
        offset -= width * outer->stride[d];
    }
    expect(offset == 0, "the interior's offset is wrong by %" PRId64, offset);
    expect(all->whole.fields == 1 ||
               (inner->field_stride == outer->field_stride &&
                (!given || !given->field_stride || given->field_stride == outer->field_stride)),
           "the field stride is wrong");
}

static void check_geometry(const ghosted_array *all, const wefft_plan *plan, const wefft_box *given,
                           int64_t offset) {
    int ndim = all->whole.ndim;
    int64_t owned = box_volume(&all->interior, ndim), span = 0;
    if (owned > 0) {
        check_ghosted_box(all, given, offset);
        span = box_span(&all->ghosted, ndim) + (all->whole.fields - 1) * all->ghosted.field_stride;
        expect(wefft_plan_owner(plan, all->halo->side, all->interior.start) == rank_in(all->comm),
               "a ghost cell counts as owned");
    }
    for (wefft_side side = WEFFT_IN; side <= WEFFT_OUT; side++) {
        wefft_box box = wefft_plan_box(plan, side);
        expect(memcmp(&box, &all->ghosted, sizeof box) == 0, "the plan's two boxes differ");
        expect(wefft_plan_bytes(plan, side) == (size_t)span * element_bytes(all->whole.type),
               "the plan reports %zu bytes for %" PRId64 " elements", wefft_plan_bytes(plan, side),
               span);
    }
    MPI_Allreduce(MPI_IN_PLACE, &owned, 1, MPI_INT64_T, MPI_SUM, all->comm);
    expect(owned == all->volume, "the interiors hold %" PRId64 " elements", owned);
}

void check_halo(MPI_Comm comm, wefft_plan *plan, const trial *wanted, int turn, size_t shift) {
    const wefft_problem *problem = &wanted->problem;
    int64_t offset = -1;
    ghosted_array all = {.comm = comm,
                         .halo = wanted->halo,
                         .whole = {.ndim = problem->ndim,
                                   .fields = fields_of(problem),
                                   .seed = wanted->seed + ((uint64_t)turn << 32)},
                         .volume = 1,
                         .ghosted = wefft_plan_box(plan, WEFFT_IN),
                         .interior = wefft_halo_interior(plan, &offset)};
    wefft_type type = describe_side(problem, all.halo->side, all.whole.shape);
    all.whole.type = type;
    for (int d = 0; d < problem->ndim; d++)
        all.volume *= all.whole.shape[d];
    check_geometry(&all, plan, all.halo->side == WEFFT_IN ? problem->in : problem->out, offset);
    if (expect_ok(open_buffer(&all.array, plan, wefft_plan_bytes(plan, WEFFT_IN), shift),
                  "allocating")) {
        uint64_t difference = check_fill(&all);
        difference -= check_sum(&all);
        MPI_Allreduce(MPI_IN_PLACE, &difference, 1, MPI_UINT64_T, MPI_SUM, comm);
        expect(difference == 0, "the sum is not the adjoint of the fill");
    }
    close_buffer(&all.array);
}
