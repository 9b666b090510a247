/* FFTW-MPI's block distribution, and the problems that it refuses. */
#include "request.h"

static int64_t larger(int64_t a, int64_t b) {
    return a > b ? a : b;
}

static int64_t default_block(int64_t length, MPI_Comm comm) {
    int ranks = 1;
    MPI_Comm_size(comm, &ranks);
    return length / ranks + (length % ranks > 0);
}

range block_of_rank(int64_t length, int64_t block, MPI_Comm comm) {
    int rank = 0;
    MPI_Comm_rank(comm, &rank);
    block = block ? block : default_block(length, comm);
    if (length <= 0 || block <= 0 || rank > (length - 1) / block)
        return (range){0, 0};
    int64_t start = rank * block;
    return (range){start, length - start < block ? length - start : block};
}

/* The result covers either cut axis, with the given blocks and with the default ones, since a
 * program may plan for any of these after one query. */
ptrdiff_t local_size(int ndim, const ptrdiff_t *shape, ptrdiff_t fields, const ptrdiff_t block[2],
                     MPI_Comm comm, range held[2]) {
    int64_t most = 1;
    for (int i = 0; i < 2; i++) {
        int cut_axis = ndim > 1 ? i : 0;
        int64_t length = ndim > 0 ? shape[cut_axis] : 0;
        held[i] = block_of_rank(length, block[i], comm);
        int64_t elements = larger(held[i].count, block_of_rank(length, 0, comm).count);
        for (int d = 0; d < ndim; d++)
            elements *= d == cut_axis ? 1 : shape[d];
        most = larger(most, elements);
    }
    return most * larger(1, fields);
}

static bool has_flag(const request *wanted, unsigned flag) {
    return (wanted->flags & flag) != 0;
}

static bool has_wrong_flags(const request *wanted) {
    bool in = has_flag(wanted, FFTW_MPI_TRANSPOSED_IN);
    bool out = has_flag(wanted, FFTW_MPI_TRANSPOSED_OUT);
    int scrambled =
        has_flag(wanted, FFTW_MPI_SCRAMBLED_IN) + has_flag(wanted, FFTW_MPI_SCRAMBLED_OUT);
    if (wanted->ndim == 1)
        return in || out || scrambled == 2;
    return scrambled > 0 || (wanted->family == R2C && in) || (wanted->family == C2R && out);
}

static bool has_wrong_axis(const request *wanted, int axis) {
    if (wanted->family != R2R)
        return wanted->shape[axis] < 1;
    int kind = wanted->kinds[axis];
    return kind < 0 || kind > FFTW_RODFT11 || wanted->shape[axis] < (kind == FFTW_REDFT00 ? 2 : 1);
}

bool fftw_would_refuse(const request *wanted) {
    if (wanted->ndim < (wanted->family == DFT ? 1 : 2) || wanted->fields < 0 ||
        has_wrong_flags(wanted))
        return true;
    int64_t elements = larger(1, wanted->fields);
    for (int d = 0; d < wanted->ndim; d++)
        if (has_wrong_axis(wanted, d) ||
            __builtin_mul_overflow(elements, wanted->shape[d], &elements) || elements >> 56)
            return true;
    for (wefft_side side = WEFFT_IN; side <= WEFFT_OUT; side++) {
        slab_layout layout = layout_of(wanted, side);
        if (layout.block < default_block(axis_length(wanted, side, layout.cut_axis), wanted->comm))
            return true;
    }
    return false;
}

int64_t axis_length(const request *wanted, wefft_side side, int axis) {
    bool is_half_spectrum = wanted->family == (side == WEFFT_OUT ? R2C : C2R);
    int64_t length = wanted->shape[axis];
    return is_half_spectrum && axis == wanted->ndim - 1 ? length / 2 + 1 : length;
}

/* Under a transpose the flags change only the order in memory. */
slab_layout layout_of(const request *wanted, wefft_side side) {
    bool is_flagged =
        has_flag(wanted, side == WEFFT_IN ? FFTW_MPI_TRANSPOSED_IN : FFTW_MPI_TRANSPOSED_OUT);
    slab_layout layout = {is_flagged, is_flagged, wanted->block[side]};
    if (wanted->family == TRANSPOSE) {
        layout.cut_axis = side == WEFFT_OUT;
        layout.swaps_axes = is_flagged != (side == WEFFT_OUT);
    }
    if (layout.block == 0)
        layout.block = default_block(axis_length(wanted, side, layout.cut_axis), wanted->comm);
    return layout;
}

size_t scalar_bytes(const request *wanted) {
    return wanted->is_single ? sizeof(float) : sizeof(double);
}

/* A padded real array is as large as its half spectrum. */
size_t source_bytes(const request *wanted) {
    slab_layout layout = layout_of(wanted, WEFFT_IN);
    int64_t scalars = wanted->fields * (wanted->family <= C2R ? 2 : 1);
    for (int d = 0; d < wanted->ndim; d++) {
        int64_t length = axis_length(wanted, wanted->family == R2C ? WEFFT_OUT : WEFFT_IN, d);
        scalars *=
            d == layout.cut_axis ? block_of_rank(length, layout.block, wanted->comm).count : length;
    }
    return (size_t)scalars * scalar_bytes(wanted);
}

void describe_request(const request *wanted, FILE *file) {
    static const char *const families[] = {"dft", "dft_r2c", "dft_c2r", "r2r", "transpose"};
    fprintf(file, "%s_mpi %s", wanted->is_single ? "fftwf" : "fftw", families[wanted->family]);
    for (int d = 0; d < wanted->ndim; d++)
        fprintf(file, "%c%td", d ? 'x' : ' ', wanted->shape[d]);
    if (wanted->family == DFT)
        fputs(wanted->sign == FFTW_FORWARD ? ", forward" : ", backward", file);
    if (wanted->fields != 1)
        fprintf(file, ", howmany %td", wanted->fields);
    if (has_flag(wanted, FFTW_MPI_TRANSPOSED_IN))
        fputs(", transposed in", file);
    if (has_flag(wanted, FFTW_MPI_TRANSPOSED_OUT))
        fputs(", transposed out", file);
}
