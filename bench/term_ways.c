/* Sets up and runs one way to a term. All ways of a case share their arrays. */
#include "term_ways.h"

#include "device.h"
#include "failure.h"
#include "ranks.h"

#include <math.h>
#include <string.h>

#ifdef HAVE_FFTW_MPI
#include <fftw3-mpi.h>
#endif

enum { ROLE_FROM = ROLE_WORK + 1, ROLE_TO, ROLE_MIDDLE };

static bool is_single(const term_way *self) {
    return self->what.problem.type == WEFFT_F32;
}

static size_t element_bytes(const term_way *self, wefft_side side) {
    return (is_single(self) ? sizeof(float) : sizeof(double)) * (side == WEFFT_OUT ? 2 : 1);
}

static wefft_side middle_side(const term_way *self) {
    return self->what.is_gradient ? WEFFT_OUT : WEFFT_IN;
}

/* The modes that lie before an index of the whole spectrum. */
static int64_t modes_before(const wefft_problem *problem, int64_t index) {
    int64_t positive = (problem->modes[0] + 1) / 2;
    int64_t past_gap = index - (problem->shape[0] - problem->modes[0]);
    return index < positive ? index : past_gap > positive ? past_gap : positive;
}

/* A rank keeps the modes of its own slab of FFTW's transposed spectrum, so padding sends nothing.
 */
static wefft_box modes_of_slab(const wefft_problem *problem, const wefft_box *slab) {
    int64_t n = problem->modes[0], row = n / 2 + 1, start = modes_before(problem, slab->start[1]);
    int64_t count = modes_before(problem, slab->start[1] + slab->count[1]) - start;
    return (wefft_box){{0, start, 0}, {n, count, row}, {row, n * row, 1}, count * n * row};
}

/* Pads the modes into the slab, or truncates it to them. A mode without a partner becomes zero. */
static void resize_slab(const term_way *self, char *modes, char *slab, bool pads) {
    const wefft_problem *problem = &self->what.problem;
    const wefft_box *whole = &self->peer->boxes[WEFFT_OUT], *kept = &self->from.box;
    int64_t n = problem->modes[0], bytes = (int64_t)element_bytes(self, WEFFT_OUT);
    for (int64_t j = 0; j < whole->count[1]; j++)
        for (int64_t i = 0; i < whole->count[0]; i++) {
            int64_t x = modes_before(problem, i), y = modes_before(problem, whole->start[1] + j);
            bool has_row = modes_before(problem, i + 1) > x &&
                           modes_before(problem, whole->start[1] + j + 1) > y;
            int64_t copied = has_row && 2 * x != n && 2 * y != n ? (n + 1) / 2 : 0;
            char *full = slab + (i * whole->stride[0] + j * whole->stride[1]) * bytes;
            char *row =
                !has_row ? modes
                         : modes + (x * kept->stride[0] + (y - kept->start[1]) * kept->stride[1]) *
                                       bytes;
            int64_t length = pads ? whole->count[2] : has_row ? kept->count[2] : 0;
            memcpy(pads ? full : row, pads ? row : full, (size_t)(copied * bytes));
            memset((pads ? full : row) + copied * bytes, 0, (size_t)((length - copied) * bytes));
        }
}

static void run_fftw(const term_way *self, wefft_direction direction, void *points, void *modes) {
    void *slab = self->padded ? self->padded : points;
    if (direction == WEFFT_BACKWARD)
        resize_slab(self, modes, slab, true);
#ifdef HAVE_FFTW_MPI
    void *plan = self->peer->plans[direction];
    if (direction == WEFFT_BACKWARD)
        is_single(self) ? fftwf_mpi_execute_dft_c2r(plan, slab, points)
                        : fftw_mpi_execute_dft_c2r(plan, slab, points);
    else
        is_single(self) ? fftwf_mpi_execute_dft_r2c(plan, points, slab)
                        : fftw_mpi_execute_dft_r2c(plan, points, slab);
#endif
    if (direction == WEFFT_FORWARD)
        resize_slab(self, modes, slab, false);
}

static void run_cufft(const term_way *self, wefft_direction direction, void *points, void *modes) {
    entry moved = *self->peer;
    moved.arrays[WEFFT_IN] = points;
    moved.arrays[WEFFT_OUT] = modes;
    moved.padded = moved.problem.in_place ? points : moved.padded;
    moved.maker->run(&moved, direction);
}

static void transform_fields(const term_way *self, bool goes_out, const void *outer,
                             const void *middle) {
    wefft_side side = middle_side(self);
    bool is_forward = goes_out == (side == WEFFT_OUT);
    size_t outer_bytes = (size_t)self->from.box.field_stride * element_bytes(self, !side);
    size_t middle_bytes = (size_t)self->middle.box.field_stride * element_bytes(self, side);
    for (size_t f = 0; f < (size_t)(goes_out ? term_from_fields(&self->what) : TERM_TO_FIELDS);
         f++) {
        char *arrays[2];
        arrays[!side] = (char *)outer + f * outer_bytes;
        arrays[side] = (char *)middle + f * middle_bytes;
        if (self->peer)
            (self->peer->memory == MEMORY_DEVICE ? run_cufft : run_fftw)(
                self, is_forward ? WEFFT_FORWARD : WEFFT_BACKWARD, arrays[0], arrays[1]);
        else if (is_forward ? wefft_forward(self->plan, arrays[0], arrays[1])
                            : wefft_backward(self->plan, arrays[1], arrays[0]))
            give_up("running Wefft", wefft_error_message());
    }
}

void term_way_run(term_way *self) {
    if (self->is_operator) {
        if (wefft_apply(self->plan, self->from.data, self->to.data, term_context(&self->what)))
            give_up("running Wefft", wefft_error_message());
        return;
    }
    transform_fields(self, true, self->from.data, self->middle.from);
    run_term(&self->what, &self->middle);
    transform_fields(self, false, self->to.data, self->middle.to);
}

/* Sets the boxes of the arrays and of the middle. A peer's padded rows count as points. */
static void take_peers_boxes(term_way *self) {
    const entry *peer = self->peer;
    wefft_box *modes = &self->from.box, *points = &self->middle.box;
    *modes = peer->boxes[WEFFT_OUT];
    modes->field_stride = modes->count[0] * modes->stride[0];
    if (peer->memory != MEMORY_DEVICE)
        *modes = modes_of_slab(&self->what.problem, &peer->boxes[WEFFT_OUT]);
    if (peer->memory != MEMORY_DEVICE && !peer->problem.in_place)
        self->padded = peer->arrays[WEFFT_OUT];
    *points = peer->boxes[WEFFT_IN];
    self->middle.size = points->count[0] * points->stride[0];
    points->field_stride =
        (int64_t)((peer->bytes[WEFFT_IN] + 255) / 256 * 256 / element_bytes(self, WEFFT_IN));
}

static wefft_status make_plan(term_way *self) {
    wefft_operator op = term_operator(&self->what);
    const wefft_problem *problem = &self->what.problem;
    wefft_status status = from_library(
        self->is_operator ? wefft_operator_create(MPI_COMM_WORLD, problem, &op, &self->plan)
                          : wefft_plan_create(MPI_COMM_WORLD, problem, &self->plan));
    self->from.box = wefft_plan_box(self->plan, !op.side);
    self->middle.box = wefft_plan_box(self->plan, op.side);
    self->middle.size = self->middle.box.field_stride;
    return status;
}

/* A cross product overwrites its first fields. A gradient follows its field. */
static void take_term_arrays(term_way *self) {
    memory_kind memory = self->what.problem.platform == WEFFT_CUDA ? MEMORY_DEVICE : MEMORY_ALIGNED;
    wefft_side side = middle_side(self);
    size_t bytes = (size_t)self->from.box.field_stride * element_bytes(self, !side);
    self->from.memory = memory;
    self->to = self->from;
    self->from.data = lend_array(memory, ROLE_FROM, (size_t)term_from_fields(&self->what) * bytes);
    self->to.data = lend_array(memory, ROLE_TO, TERM_TO_FIELDS * bytes);
    if (self->is_operator)
        return;
    bytes = (size_t)self->middle.box.field_stride * element_bytes(self, side);
    char *middle = lend_array(memory, ROLE_MIDDLE, (self->what.is_gradient ? 4 : 6) * bytes);
    self->middle.from = middle;
    self->middle.to = middle + (self->what.is_gradient ? bytes : 0);
}

wefft_status term_way_create(term_way *self, const wefft_problem *problem, bool is_operator,
                             entry *peer, double *error) {
    *self = (term_way){open_term(problem), is_operator, .peer = peer};
    if (peer)
        take_peers_boxes(self);
    wefft_status status = peer ? WEFFT_OK : make_plan(self);
    if (status)
        return status;
    take_term_arrays(self);
    size_t bytes = (size_t)self->from.box.field_stride * element_bytes(self, !middle_side(self));
    fill_term_input(&self->what, self->from);
    refresh_array(self->to.memory, is_single(self), self->to.data, TERM_TO_FIELDS * bytes);
    term_way_run(self);
    *error = term_error(&self->what, self->to, peer ? pow((double)problem->shape[0], -3) : 1);
    refresh_array(self->from.memory, is_single(self), self->from.data,
                  (size_t)term_from_fields(&self->what) * bytes);
    return WEFFT_OK;
}
