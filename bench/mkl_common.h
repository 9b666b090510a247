/* What the two MKL contenders share.
 *
 * MKL exports FFTW's names too, so it is loaded after FFTW and never linked. The declarations here
 * and in the contenders follow its headers, which the build then does not need. */
#ifndef BENCH_MKL_COMMON_H
#define BENCH_MKL_COMMON_H

#include "contender.h"

enum {
    DFTI_CONJUGATE_EVEN_STORAGE = 10,
    DFTI_PLACEMENT = 11,
    DFTI_TRANSPOSE = 19,
    DFTI_DESTROY_INPUT = 28,
    DFTI_COMPLEX = 32,
    DFTI_REAL = 33,
    DFTI_SINGLE = 35,
    DFTI_DOUBLE = 36,
    DFTI_COMPLEX_COMPLEX = 39,
    DFTI_INPLACE = 43,
    DFTI_NOT_INPLACE = 44,
    DFTI_ALLOW = 51,
    DFTI_FWD_STRIDES = 60,
    DFTI_BWD_STRIDES = 61
};

/* The arguments that describe the entry's problem to MKL. */
typedef struct {
    int precision, domain, placement;
    long shape[WEFFT_MAX_DIMS];
} mkl_problem;

/* Returns a handle for dlsym, or NULL with the cause in dlerror. */
void *open_mkl(void);

mkl_problem describe_to_mkl(const entry *self);

#endif
