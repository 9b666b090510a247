/* FFTW-MPI with measured plans, and the same calls on libwefft_fftw. One contender of each leaves
 * the spectrum transposed, which saves it an exchange. A line has the natural order at both ends.
 * Fields are interleaved. */
#include "fftw_common.h"

#include "boxes.h"

#include <fftw3-mpi.h>

/* The one real-to-real problem here has DCT-II on every axis. */
static bool has_cosines(const entry *self) {
    return self->problem.kind[0] == WEFFT_DCT2;
}

static ptrdiff_t fields_of(const entry *self) {
    return self->problem.batch ? self->problem.batch : 1;
}

static bool is_transposed(const entry *self) {
    return self->maker == &fftw_mpi_contender || self->maker == &layer_contender;
}

static void lay_out_slabs(entry *self) {
    int ndim = self->problem.ndim;
    lay_out_whole_arrays(self);
    wefft_box *in = &self->boxes[WEFFT_IN], *out = &self->boxes[WEFFT_OUT];
    ptrdiff_t modes[WEFFT_MAX_DIMS] = {0}, counts[2], starts[2];
    for (int d = 0; d < ndim; d++)
        modes[d] = out->count[d];
    ptrdiff_t elements = CALL_FFTW(self, mpi_local_size_many_transposed, ndim, modes,
                                   fields_of(self), FFTW_MPI_DEFAULT_BLOCK, FFTW_MPI_DEFAULT_BLOCK,
                                   self->comm, &counts[0], &starts[0], &counts[1], &starts[1]);
    in->start[0] = starts[0];
    in->count[0] = counts[0];
    bool is_padded = has_real_input(self) && !has_cosines(self);
    lay_out_rows(in, ndim, is_padded ? 2 * modes[ndim - 1] : modes[ndim - 1]);
    int cut = is_transposed(self);
    out->start[cut] = starts[cut];
    out->count[cut] = counts[cut];
    if (is_transposed(self)) {
        out->stride[0] = out->stride[1];
        out->stride[1] *= modes[0];
    }
    interleave_fields(in, &self->problem);
    interleave_fields(out, &self->problem);
    self->bytes[WEFFT_IN] = self->bytes[WEFFT_OUT] =
        (size_t)elements * bytes_per_element(self, has_cosines(self) ? WEFFT_IN : WEFFT_OUT);
}

/* The backward plan's boxes must be those of the forward one, exchanged. */
static bool lay_out_runs(entry *self) {
    ptrdiff_t counts[2][2], starts[2][2], elements = 0; /* by direction, before and after it */
    for (int i = 0; i < 2; i++) {
        ptrdiff_t needed =
            CALL_FFTW(self, mpi_local_size_many_1d, self->problem.shape[0], fields_of(self),
                      self->comm, i ? FFTW_BACKWARD : FFTW_FORWARD, PLANNER_FLAGS, &counts[i][0],
                      &starts[i][0], &counts[i][1], &starts[i][1]);
        elements = needed > elements ? needed : elements;
    }
    int is_mirrored = true;
    for (wefft_side side = WEFFT_IN; side <= WEFFT_OUT; side++) {
        self->boxes[side] =
            (wefft_box){.start = {starts[0][side]}, .count = {counts[0][side]}, .stride = {1}};
        interleave_fields(&self->boxes[side], &self->problem);
        self->bytes[side] = (size_t)elements * bytes_per_element(self, side);
        is_mirrored &= counts[0][side] == counts[1][!side];
    }
    MPI_Allreduce(MPI_IN_PLACE, &is_mirrored, 1, MPI_INT, MPI_LAND, self->comm);
    return is_mirrored;
}

#define PLAN_MANY(kind, from, to, ...)                                                             \
    PLAN_WITH(self, mpi_plan_many_##kind, ndim, shape, fields_of(self), FFTW_MPI_DEFAULT_BLOCK,    \
              FFTW_MPI_DEFAULT_BLOCK, from, to, self->comm, __VA_ARGS__)

static void create_line(entry *self) {
    if (has_real_input(self)) {
        set_remark(self, ENTRY_MISSING, "a line must be complex");
        return;
    }
    if (!lay_out_runs(self)) {
        set_remark(self, ENTRY_MISSING, "its two directions cut this line differently");
        return;
    }
    take_arrays(self, MEMORY_ALIGNED);
    int ndim = 1;
    ptrdiff_t shape[] = {self->problem.shape[0]};
    for (int i = 0; i < 2; i++)
        self->plans[i] = PLAN_MANY(dft, self->arrays[i], self->arrays[!i],
                                   i ? FFTW_BACKWARD : FFTW_FORWARD, PLANNER_FLAGS);
    finish_fftw_plans(self, 1);
}

static void create(entry *self) {
    int ndim = self->problem.ndim;
    if (ndim == 1) {
        create_line(self);
        return;
    }
    lay_out_slabs(self);
    take_arrays(self, MEMORY_ALIGNED);
    ptrdiff_t shape[WEFFT_MAX_DIMS];
    fftw_r2r_kind there[WEFFT_MAX_DIMS], back[WEFFT_MAX_DIMS];
    for (int d = 0; d < ndim; d++) {
        shape[d] = self->problem.shape[d];
        there[d] = FFTW_REDFT10;
        back[d] = FFTW_REDFT01;
    }
    void *in = self->arrays[WEFFT_IN], *out = self->arrays[WEFFT_OUT], **plans = self->plans;
    unsigned forward = PLANNER_FLAGS | (is_transposed(self) ? FFTW_MPI_TRANSPOSED_OUT : 0);
    unsigned backward = PLANNER_FLAGS | (is_transposed(self) ? FFTW_MPI_TRANSPOSED_IN : 0);
    if (has_cosines(self)) {
        plans[0] = PLAN_MANY(r2r, in, out, there, forward);
        plans[1] = PLAN_MANY(r2r, out, in, back, backward);
    } else if (has_real_input(self)) {
        plans[0] = PLAN_MANY(dft_r2c, in, out, forward);
        plans[1] = PLAN_MANY(dft_c2r, out, in, backward);
    } else {
        plans[0] = PLAN_MANY(dft, in, out, FFTW_FORWARD, forward);
        plans[1] = PLAN_MANY(dft, out, in, FFTW_BACKWARD, backward);
    }
    finish_fftw_plans(self, 1);
}

#define CALLS                                                                                      \
    .has_batches = true, .create = create, .run = run_fftw_plan, .destroy = destroy_fftw_plans

const contender fftw_mpi_contender = {.is_peer = true, CALLS};
const contender fftw_natural_contender = {.is_peer = true, CALLS};
const contender layer_contender = {.is_fftw_layer = true, CALLS};
const contender layer_natural_contender = {.is_fftw_layer = true, CALLS};
