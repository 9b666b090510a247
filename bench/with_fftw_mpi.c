/* FFTW-MPI with measured plans. The spectrum stays transposed, which saves it an exchange, but a
 * line has the natural order at both ends. */
#include "fftw_common.h"

#include <fftw3-mpi.h>

/* The one real-to-real problem here has DCT-II on every axis. */
static bool has_cosines(const entry *self) {
    return self->problem.kind[0] == WEFFT_DCT2;
}

static void lay_out_slabs(entry *self) {
    int ndim = self->problem.ndim;
    lay_out_whole_arrays(self);
    wefft_box *in = &self->boxes[WEFFT_IN], *out = &self->boxes[WEFFT_OUT];
    ptrdiff_t modes[WEFFT_MAX_DIMS] = {0}, counts[2], starts[2];
    for (int d = 0; d < ndim; d++)
        modes[d] = out->count[d];
    ptrdiff_t elements = (is_single_precision(self) ? fftwf_mpi_local_size_transposed
                                                    : fftw_mpi_local_size_transposed)(
        ndim, modes, self->comm, &counts[0], &starts[0], &counts[1], &starts[1]);
    in->start[0] = starts[0];
    in->count[0] = counts[0];
    bool is_padded = has_real_input(self) && !has_cosines(self);
    lay_out_rows(in, ndim, is_padded ? 2 * modes[ndim - 1] : modes[ndim - 1]);
    out->start[1] = starts[1];
    out->count[1] = counts[1];
    out->stride[0] = out->stride[1];
    out->stride[1] *= modes[0];
    self->bytes[WEFFT_IN] = self->bytes[WEFFT_OUT] =
        (size_t)elements * bytes_per_element(self, has_cosines(self) ? WEFFT_IN : WEFFT_OUT);
}

/* The backward plan's boxes must be those of the forward one, exchanged. */
static bool lay_out_runs(entry *self) {
    ptrdiff_t counts[2][2], starts[2][2], elements = 0; /* by direction, before and after it */
    for (int i = 0; i < 2; i++) {
        ptrdiff_t needed =
            (is_single_precision(self) ? fftwf_mpi_local_size_1d : fftw_mpi_local_size_1d)(
                self->problem.shape[0], self->comm, i ? FFTW_BACKWARD : FFTW_FORWARD, PLANNER_FLAGS,
                &counts[i][0], &starts[i][0], &counts[i][1], &starts[i][1]);
        elements = needed > elements ? needed : elements;
    }
    int is_mirrored = true;
    for (wefft_side side = WEFFT_IN; side <= WEFFT_OUT; side++) {
        self->boxes[side] =
            (wefft_box){.start = {starts[0][side]}, .count = {counts[0][side]}, .stride = {1}};
        self->bytes[side] = (size_t)elements * bytes_per_element(self, side);
        is_mirrored &= counts[0][side] == counts[1][!side];
    }
    MPI_Allreduce(MPI_IN_PLACE, &is_mirrored, 1, MPI_INT, MPI_LAND, self->comm);
    return is_mirrored;
}

static void create_line(entry *self) {
    if (has_real_input(self)) {
        set_remark(self, ENTRY_MISSING, "it has no real transform of one axis");
        return;
    }
    if (!lay_out_runs(self)) {
        set_remark(self, ENTRY_MISSING, "its two directions cut this line differently");
        return;
    }
    take_arrays(self, MEMORY_ALIGNED);
    for (int i = 0; i < 2; i++)
        self->plans[i] = PLAN_WITH(self, mpi_plan_dft_1d, self->problem.shape[0], self->arrays[i],
                                   self->arrays[!i], self->comm, i ? FFTW_BACKWARD : FFTW_FORWARD,
                                   PLANNER_FLAGS);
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
    unsigned forward = PLANNER_FLAGS | FFTW_MPI_TRANSPOSED_OUT;
    unsigned backward = PLANNER_FLAGS | FFTW_MPI_TRANSPOSED_IN;
    MPI_Comm comm = self->comm;
    if (has_cosines(self)) {
        plans[0] = PLAN_WITH(self, mpi_plan_r2r, ndim, shape, in, out, comm, there, forward);
        plans[1] = PLAN_WITH(self, mpi_plan_r2r, ndim, shape, out, in, comm, back, backward);
    } else if (has_real_input(self)) {
        plans[0] = PLAN_WITH(self, mpi_plan_dft_r2c, ndim, shape, in, out, comm, forward);
        plans[1] = PLAN_WITH(self, mpi_plan_dft_c2r, ndim, shape, out, in, comm, backward);
    } else {
        plans[0] = PLAN_WITH(self, mpi_plan_dft, ndim, shape, in, out, comm, FFTW_FORWARD, forward);
        plans[1] =
            PLAN_WITH(self, mpi_plan_dft, ndim, shape, out, in, comm, FFTW_BACKWARD, backward);
    }
    finish_fftw_plans(self, 1);
}

const contender fftw_mpi_contender = {
    .both_places = true, .create = create, .run = run_fftw_plan, .destroy = destroy_fftw_plans};
