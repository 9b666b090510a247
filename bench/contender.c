/* The table of contenders, and what several of them need. */
#include "contender.h"

#include "failure.h"
#include "fftw_common.h"

#include <stdarg.h>

#ifdef HAVE_FFTW
#include <fftw3.h>
#endif

const contender_row contenders[CONTENDER_COUNT] = {
    {"wefft", {true, true}, &wefft_contender},
    {"wefft-threads", {true, false}, &wefft_threads_contender},
#ifdef HAVE_FFTW_MPI
    {"fftw-mpi", {true, false}, &fftw_mpi_contender},
    {"fftw-natural", {false, false}, &fftw_natural_contender},
    {"layer", {false, false}, &layer_contender},
    {"layer-natural", {false, false}, &layer_natural_contender},
#else
    {"fftw-mpi", {true, false}, NULL},
    {"fftw-natural", {false, false}, NULL},
    {"layer", {false, false}, NULL},
    {"layer-natural", {false, false}, NULL},
#endif
#ifdef HAVE_FFTW
    {"fftw-threads", {true, false}, &fftw_threads_contender},
#else
    {"fftw-threads", {true, false}, NULL},
#endif
    {"mkl", {true, false}, &mkl_contender},
    {"mkl-cluster", {false, false}, &mkl_cluster_contender},
    {"ducc0", {true, false}, &ducc0_contender},
#ifdef HAVE_CUDA
    {"cufft", {false, true}, &cufft_contender},
#else
    {"cufft", {false, true}, NULL},
#endif
    {"copies", {true, true}, &copies_contender},
    {"three-copies", {false, false}, &three_copies_contender},
};

wefft_status tend_fftw(const char *wisdom, bool start) {
    const char *fault = NULL;
#ifdef HAVE_FFTW
    if (start || wisdom)
        fault = start ? start_fftw(wisdom) : save_fftw_wisdom(wisdom);
#else
    (void)start;
#endif
    return agree(fault ? FAIL(WEFFT_INVALID, "the wisdom file %s: %s", wisdom, fault) : WEFFT_OK);
}

void limit_fftw_planning(double seconds) {
#ifdef HAVE_FFTW
    fftw_set_timelimit(seconds);
    fftwf_set_timelimit(seconds);
#else
    (void)seconds;
#endif
}

void set_remark(entry *self, entry_status status, const char *format, ...) {
    va_list arguments;
    va_start(arguments, format);
    (void)vsnprintf(self->remark, sizeof self->remark, format, arguments);
    va_end(arguments);
    self->status = status;
}

bool is_wefft(const entry *self) {
    return self->maker == &wefft_contender || self->maker == &wefft_threads_contender ||
           (self->maker && self->maker->is_fftw_layer);
}

bool has_real_input(const entry *self) {
    return self->problem.type == WEFFT_F64 || self->problem.type == WEFFT_F32;
}

bool is_single_precision(const entry *self) {
    return self->problem.type == WEFFT_F32 || self->problem.type == WEFFT_C64;
}

size_t bytes_per_element(const entry *self, wefft_side side) {
    size_t scalar = is_single_precision(self) ? sizeof(float) : sizeof(double);
    return side == WEFFT_IN && has_real_input(self) ? scalar : 2 * scalar;
}

int64_t lay_out_rows(wefft_box *box, int ndim, int64_t row_length) {
    int64_t elements = 1;
    for (int d = ndim - 1; d >= 0; d--) {
        box->stride[d] = elements;
        elements *= d == ndim - 1 ? row_length : box->count[d];
    }
    return elements;
}

void lay_out_whole_arrays(entry *self) {
    int ndim = self->problem.ndim;
    wefft_box *in = &self->boxes[WEFFT_IN], *out = &self->boxes[WEFFT_OUT];
    for (int d = 0; d < ndim; d++)
        in->count[d] = self->problem.shape[d];
    wefft_problem_output(&self->problem, NULL, out->count);
    bool padded = has_real_input(self) && self->problem.in_place;
    int64_t rows[2] = {padded ? 2 * out->count[ndim - 1] : in->count[ndim - 1],
                       out->count[ndim - 1]};
    for (wefft_side side = WEFFT_IN; side <= WEFFT_OUT; side++)
        self->bytes[side] = (size_t)lay_out_rows(&self->boxes[side], ndim, rows[side]) *
                            bytes_per_element(self, side);
}

void take_arrays(entry *self, memory_kind memory) {
    self->memory = memory;
    self->arrays[WEFFT_IN] = self->arrays[WEFFT_OUT] =
        lend_array(memory, WEFFT_OUT, self->bytes[WEFFT_OUT]);
    if (!self->problem.in_place)
        self->arrays[WEFFT_IN] = lend_array(memory, WEFFT_IN, self->bytes[WEFFT_IN]);
}
