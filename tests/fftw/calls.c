/* A program's calls of FFTW-MPI, in every form. It is compiled once for each precision. */
#include "program.h"

#if IS_SINGLE
#define X(name) fftwf_##name
#else
#define X(name) fftw_##name
#endif

static ptrdiff_t ask_line(program *self) {
    range *in = &self->held[0], *out = &self->held[1];
    if (self->form == ADVANCED)
        return X(mpi_local_size_many_1d)(self->shape[0], self->fields, self->comm, self->sign,
                                         self->flags, &in->count, &in->start, &out->count,
                                         &out->start);
    return X(mpi_local_size_1d)(self->shape[0], self->comm, self->sign, self->flags, &in->count,
                                &in->start, &out->count, &out->start);
}

static ptrdiff_t ask_plain(const program *self, const ptrdiff_t *n, ptrdiff_t block, range *rows) {
    MPI_Comm comm = self->comm;
    if (self->form == ADVANCED)
        return X(mpi_local_size_many)(self->ndim, n, self->fields, block, comm, &rows->count,
                                      &rows->start);
    if (self->form == ANY_AXES)
        return X(mpi_local_size)(self->ndim, n, comm, &rows->count, &rows->start);
    return self->ndim == 2
               ? X(mpi_local_size_2d)(n[0], n[1], comm, &rows->count, &rows->start)
               : X(mpi_local_size_3d)(n[0], n[1], n[2], comm, &rows->count, &rows->start);
}

static ptrdiff_t ask_transposed(const program *self, const ptrdiff_t *n, ptrdiff_t block,
                                range *columns) {
    MPI_Comm comm = self->comm;
    ptrdiff_t rows, first, *count = &columns->count, *start = &columns->start;
    if (self->form == ADVANCED)
        return X(mpi_local_size_many_transposed)(self->ndim, n, self->fields, 0, block, comm, &rows,
                                                 &first, count, start);
    if (self->form == ANY_AXES)
        return X(mpi_local_size_transposed)(self->ndim, n, comm, &rows, &first, count, start);
    return self->ndim == 2
               ? X(mpi_local_size_2d_transposed)(n[0], n[1], comm, &rows, &first, count, start)
               : X(mpi_local_size_3d_transposed)(n[0], n[1], n[2], comm, &rows, &first, count,
                                                 start);
}

static void ask_sizes(program *self) {
    ptrdiff_t n[MOST_AXES] = {0}, elements = self->ndim == 1 ? ask_line(self) : 0;
    for (int d = 0; d < self->ndim; d++)
        n[d] = held_length(self, self->family == R2C, d);
    for (int side = 0; side < 2 && self->ndim > 1; side++) {
        ptrdiff_t needed = (cut_axis(self, side) ? ask_transposed : ask_plain)(
            self, n, self->block[side], &self->held[side]);
        elements = needed > elements ? needed : elements;
    }
    self->bytes = (size_t)elements * sizeof(X(complex)) / (self->family >= R2R ? 2 : 1);
}

#define ARRAYS self->arrays[0], self->arrays[1], self->comm
#define MANY self->fields, self->block[0], self->block[1]

/* The planner of that name in the program's form. The rest are its last arguments. */
#define PLAN(name, ...)                                                                            \
    (self->form == ADVANCED   ? X(mpi_plan_many_##name)(self->ndim, n, MANY, ARRAYS, __VA_ARGS__)  \
     : self->form == ANY_AXES ? X(mpi_plan_##name)(self->ndim, n, ARRAYS, __VA_ARGS__)             \
     : self->ndim == 2        ? X(mpi_plan_##name##_2d)(n[0], n[1], ARRAYS, __VA_ARGS__)           \
                              : X(mpi_plan_##name##_3d)(n[0], n[1], n[2], ARRAYS, __VA_ARGS__))

static X(plan) plan_r2r(const program *self) {
    const ptrdiff_t *n = self->shape;
    const fftw_r2r_kind *kinds = self->kinds;
    if (self->form == ADVANCED)
        return X(mpi_plan_many_r2r)(self->ndim, n, MANY, ARRAYS, kinds, self->flags);
    if (self->form == ANY_AXES)
        return X(mpi_plan_r2r)(self->ndim, n, ARRAYS, kinds, self->flags);
    if (self->ndim == 2)
        return X(mpi_plan_r2r_2d)(n[0], n[1], ARRAYS, kinds[0], kinds[1], self->flags);
    return X(mpi_plan_r2r_3d)(n[0], n[1], n[2], ARRAYS, kinds[0], kinds[1], kinds[2], self->flags);
}

static void plan(program *self) {
    const ptrdiff_t *n = self->shape;
    if (self->family == DFT && self->ndim == 1 && self->form == FIXED_AXES)
        self->plan = X(mpi_plan_dft_1d)(n[0], ARRAYS, self->sign, self->flags);
    else if (self->family == DFT)
        self->plan = PLAN(dft, self->sign, self->flags);
    else if (self->family == R2C)
        self->plan = PLAN(dft_r2c, self->flags);
    else if (self->family == C2R)
        self->plan = PLAN(dft_c2r, self->flags);
    else if (self->family == R2R)
        self->plan = plan_r2r(self);
    else if (self->form == ADVANCED)
        self->plan = X(mpi_plan_many_transpose)(n[0], n[1], MANY, ARRAYS, self->flags);
    else
        self->plan = X(mpi_plan_transpose)(n[0], n[1], ARRAYS, self->flags);
}

static void run(const program *self, void *in, void *out) {
    if (!self->has_new_arrays)
        X(execute)(self->plan);
    else if (self->family == DFT)
        X(mpi_execute_dft)(self->plan, in, out);
    else if (self->family == R2C)
        X(mpi_execute_dft_r2c)(self->plan, in, out);
    else if (self->family == C2R)
        X(mpi_execute_dft_c2r)(self->plan, in, out);
    else
        X(mpi_execute_r2r)(self->plan, in, out);
}

static void destroy(program *self) {
    X(destroy_plan)(self->plan);
}

const calls X(calls) = {ask_sizes, plan, run, destroy};
