/* The calls of one precision that take a communicator. They are compiled for C and, with
 * IS_FORTRAN, as the wrappers that fftw3-mpi.f03 names. The prototypes are in FFTW's headers. */
#include "plan.h"
#include "precision.h"
#include "wisdom.h"

#if IS_FORTRAN
#define CALL(name) FFTW(mpi_##name##_f03)
#define IN_C(comm) MPI_Comm_f2c(comm)
typedef MPI_Fint communicator;
#else
#define CALL(name) FFTW(mpi_##name)
#define IN_C(comm) (comm)
typedef MPI_Comm communicator;
#endif

#define SHAPE(...) ((const ptrdiff_t[]){__VA_ARGS__})

static const wisdom_calls WISDOM = {FFTW_NAME(export_wisdom_to_string),
                                    FFTW_NAME(import_wisdom_from_string)};

static void *plan(request wanted, void *in, void *out, communicator comm, unsigned flags) {
    wanted.is_single = IS_SINGLE;
    wanted.threads = planner_threads;
    wanted.in = in;
    wanted.out = out;
    wanted.comm = IN_C(comm);
    wanted.flags = flags;
    return plan_create(&wanted);
}

#pragma GCC visibility push(default)

void CALL(gather_wisdom)(communicator comm) {
    gather_wisdom(WISDOM, IN_C(comm));
}

void CALL(broadcast_wisdom)(communicator comm) {
    broadcast_wisdom(WISDOM, IN_C(comm));
}

/* ---- Size queries ---- */

ptrdiff_t CALL(local_size_many_transposed)(int ndim, const ptrdiff_t *shape, ptrdiff_t fields,
                                           ptrdiff_t block0, ptrdiff_t block1, communicator comm,
                                           ptrdiff_t *count0, ptrdiff_t *start0, ptrdiff_t *count1,
                                           ptrdiff_t *start1) {
    range held[2];
    ptrdiff_t elements = local_size(ndim, shape, fields, SHAPE(block0, block1), IN_C(comm), held);
    *count0 = held[0].count;
    *start0 = held[0].start;
    *count1 = held[1].count;
    *start1 = held[1].start;
    return elements;
}

ptrdiff_t CALL(local_size_many)(int ndim, const ptrdiff_t *shape, ptrdiff_t fields,
                                ptrdiff_t block0, communicator comm, ptrdiff_t *count0,
                                ptrdiff_t *start0) {
    ptrdiff_t count1, start1;
    return CALL(local_size_many_transposed)(ndim, shape, fields, block0, 0, comm, count0, start0,
                                            &count1, &start1);
}

ptrdiff_t CALL(local_size)(int ndim, const ptrdiff_t *shape, communicator comm, ptrdiff_t *count0,
                           ptrdiff_t *start0) {
    return CALL(local_size_many)(ndim, shape, 1, 0, comm, count0, start0);
}

ptrdiff_t CALL(local_size_transposed)(int ndim, const ptrdiff_t *shape, communicator comm,
                                      ptrdiff_t *count0, ptrdiff_t *start0, ptrdiff_t *count1,
                                      ptrdiff_t *start1) {
    return CALL(local_size_many_transposed)(ndim, shape, 1, 0, 0, comm, count0, start0, count1,
                                            start1);
}

ptrdiff_t CALL(local_size_2d)(ptrdiff_t n0, ptrdiff_t n1, communicator comm, ptrdiff_t *count0,
                              ptrdiff_t *start0) {
    return CALL(local_size_many)(2, SHAPE(n0, n1), 1, 0, comm, count0, start0);
}

ptrdiff_t CALL(local_size_2d_transposed)(ptrdiff_t n0, ptrdiff_t n1, communicator comm,
                                         ptrdiff_t *count0, ptrdiff_t *start0, ptrdiff_t *count1,
                                         ptrdiff_t *start1) {
    return CALL(local_size_many_transposed)(2, SHAPE(n0, n1), 1, 0, 0, comm, count0, start0, count1,
                                            start1);
}

ptrdiff_t CALL(local_size_3d)(ptrdiff_t n0, ptrdiff_t n1, ptrdiff_t n2, communicator comm,
                              ptrdiff_t *count0, ptrdiff_t *start0) {
    return CALL(local_size_many)(3, SHAPE(n0, n1, n2), 1, 0, comm, count0, start0);
}

ptrdiff_t CALL(local_size_3d_transposed)(ptrdiff_t n0, ptrdiff_t n1, ptrdiff_t n2,
                                         communicator comm, ptrdiff_t *count0, ptrdiff_t *start0,
                                         ptrdiff_t *count1, ptrdiff_t *start1) {
    return CALL(local_size_many_transposed)(3, SHAPE(n0, n1, n2), 1, 0, 0, comm, count0, start0,
                                            count1, start1);
}

/* A line has the default blocks and the natural order, under every sign and flag. */
ptrdiff_t CALL(local_size_many_1d)(ptrdiff_t n0, ptrdiff_t fields, communicator comm, int sign,
                                   unsigned flags, ptrdiff_t *in_count, ptrdiff_t *in_start,
                                   ptrdiff_t *out_count, ptrdiff_t *out_start) {
    (void)sign;
    (void)flags;
    return CALL(local_size_many_transposed)(1, &n0, fields, 0, 0, comm, in_count, in_start,
                                            out_count, out_start);
}

ptrdiff_t CALL(local_size_1d)(ptrdiff_t n0, communicator comm, int sign, unsigned flags,
                              ptrdiff_t *in_count, ptrdiff_t *in_start, ptrdiff_t *out_count,
                              ptrdiff_t *out_start) {
    return CALL(local_size_many_1d)(n0, 1, comm, sign, flags, in_count, in_start, out_count,
                                    out_start);
}

/* ---- Planners ---- */

void *CALL(plan_many_dft)(int ndim, const ptrdiff_t *shape, ptrdiff_t fields, ptrdiff_t in_block,
                          ptrdiff_t out_block, void *in, void *out, communicator comm, int sign,
                          unsigned flags) {
    request wanted = {DFT, ndim, shape, fields, .block = {in_block, out_block}, .sign = sign};
    return plan(wanted, in, out, comm, flags);
}

void *CALL(plan_dft)(int ndim, const ptrdiff_t *shape, void *in, void *out, communicator comm,
                     int sign, unsigned flags) {
    return CALL(plan_many_dft)(ndim, shape, 1, 0, 0, in, out, comm, sign, flags);
}

void *CALL(plan_dft_1d)(ptrdiff_t n0, void *in, void *out, communicator comm, int sign,
                        unsigned flags) {
    return CALL(plan_many_dft)(1, &n0, 1, 0, 0, in, out, comm, sign, flags);
}

void *CALL(plan_dft_2d)(ptrdiff_t n0, ptrdiff_t n1, void *in, void *out, communicator comm,
                        int sign, unsigned flags) {
    return CALL(plan_many_dft)(2, SHAPE(n0, n1), 1, 0, 0, in, out, comm, sign, flags);
}

void *CALL(plan_dft_3d)(ptrdiff_t n0, ptrdiff_t n1, ptrdiff_t n2, void *in, void *out,
                        communicator comm, int sign, unsigned flags) {
    return CALL(plan_many_dft)(3, SHAPE(n0, n1, n2), 1, 0, 0, in, out, comm, sign, flags);
}

void *CALL(plan_many_dft_r2c)(int ndim, const ptrdiff_t *shape, ptrdiff_t fields,
                              ptrdiff_t in_block, ptrdiff_t out_block, void *in, void *out,
                              communicator comm, unsigned flags) {
    request wanted = {R2C, ndim, shape, fields, .block = {in_block, out_block}};
    return plan(wanted, in, out, comm, flags);
}

void *CALL(plan_dft_r2c)(int ndim, const ptrdiff_t *shape, void *in, void *out, communicator comm,
                         unsigned flags) {
    return CALL(plan_many_dft_r2c)(ndim, shape, 1, 0, 0, in, out, comm, flags);
}

void *CALL(plan_dft_r2c_2d)(ptrdiff_t n0, ptrdiff_t n1, void *in, void *out, communicator comm,
                            unsigned flags) {
    return CALL(plan_many_dft_r2c)(2, SHAPE(n0, n1), 1, 0, 0, in, out, comm, flags);
}

void *CALL(plan_dft_r2c_3d)(ptrdiff_t n0, ptrdiff_t n1, ptrdiff_t n2, void *in, void *out,
                            communicator comm, unsigned flags) {
    return CALL(plan_many_dft_r2c)(3, SHAPE(n0, n1, n2), 1, 0, 0, in, out, comm, flags);
}

void *CALL(plan_many_dft_c2r)(int ndim, const ptrdiff_t *shape, ptrdiff_t fields,
                              ptrdiff_t in_block, ptrdiff_t out_block, void *in, void *out,
                              communicator comm, unsigned flags) {
    request wanted = {C2R, ndim, shape, fields, .block = {in_block, out_block}};
    return plan(wanted, in, out, comm, flags);
}

void *CALL(plan_dft_c2r)(int ndim, const ptrdiff_t *shape, void *in, void *out, communicator comm,
                         unsigned flags) {
    return CALL(plan_many_dft_c2r)(ndim, shape, 1, 0, 0, in, out, comm, flags);
}

void *CALL(plan_dft_c2r_2d)(ptrdiff_t n0, ptrdiff_t n1, void *in, void *out, communicator comm,
                            unsigned flags) {
    return CALL(plan_many_dft_c2r)(2, SHAPE(n0, n1), 1, 0, 0, in, out, comm, flags);
}

void *CALL(plan_dft_c2r_3d)(ptrdiff_t n0, ptrdiff_t n1, ptrdiff_t n2, void *in, void *out,
                            communicator comm, unsigned flags) {
    return CALL(plan_many_dft_c2r)(3, SHAPE(n0, n1, n2), 1, 0, 0, in, out, comm, flags);
}

void *CALL(plan_many_r2r)(int ndim, const ptrdiff_t *shape, ptrdiff_t fields, ptrdiff_t in_block,
                          ptrdiff_t out_block, void *in, void *out, communicator comm,
                          const int *kinds, unsigned flags) {
    request wanted = {R2R, ndim, shape, fields, .block = {in_block, out_block}, .kinds = kinds};
    return plan(wanted, in, out, comm, flags);
}

void *CALL(plan_r2r)(int ndim, const ptrdiff_t *shape, void *in, void *out, communicator comm,
                     const int *kinds, unsigned flags) {
    return CALL(plan_many_r2r)(ndim, shape, 1, 0, 0, in, out, comm, kinds, flags);
}

void *CALL(plan_r2r_2d)(ptrdiff_t n0, ptrdiff_t n1, void *in, void *out, communicator comm,
                        int kind0, int kind1, unsigned flags) {
    return CALL(plan_many_r2r)(2, SHAPE(n0, n1), 1, 0, 0, in, out, comm,
                               (const int[]){kind0, kind1}, flags);
}

void *CALL(plan_r2r_3d)(ptrdiff_t n0, ptrdiff_t n1, ptrdiff_t n2, void *in, void *out,
                        communicator comm, int kind0, int kind1, int kind2, unsigned flags) {
    return CALL(plan_many_r2r)(3, SHAPE(n0, n1, n2), 1, 0, 0, in, out, comm,
                               (const int[]){kind0, kind1, kind2}, flags);
}

void *CALL(plan_many_transpose)(ptrdiff_t n0, ptrdiff_t n1, ptrdiff_t fields, ptrdiff_t block0,
                                ptrdiff_t block1, void *in, void *out, communicator comm,
                                unsigned flags) {
    request wanted = {TRANSPOSE, 2, SHAPE(n0, n1), fields, .block = {block0, block1}};
    return plan(wanted, in, out, comm, flags);
}

void *CALL(plan_transpose)(ptrdiff_t n0, ptrdiff_t n1, void *in, void *out, communicator comm,
                           unsigned flags) {
    return CALL(plan_many_transpose)(n0, n1, 1, 0, 0, in, out, comm, flags);
}

#pragma GCC visibility pop
