/* What the two MKL contenders share. */
#include "mkl_common.h"

#include <dlfcn.h>

#ifdef OPEN_MPI
#define BLACS "libmkl_blacs_openmpi_lp64.so.2"
#else
#define BLACS "libmkl_blacs_intelmpi_lp64.so.2"
#endif

/* MKL's single library does not reach the cluster FFT, so its layers are loaded one by one. They
 * call each other, and the first to have a name counts. The threads are GNU's, as are this
 * program's, which are on their cores already. */
void *open_mkl(void) {
    static const char *const layers[] = {"libmkl_core.so.3", "libmkl_gnu_thread.so.3", BLACS,
                                         "libmkl_cdft_core.so.2", "libmkl_intel_lp64.so.3"};
    for (size_t i = 0; i < sizeof layers / sizeof *layers; i++)
        if (!dlopen(layers[i], RTLD_LAZY | RTLD_GLOBAL))
            return NULL;
    return dlopen(NULL, RTLD_LAZY);
}

mkl_problem describe_to_mkl(const entry *self) {
    mkl_problem described = {.precision = is_single_precision(self) ? DFTI_SINGLE : DFTI_DOUBLE,
                             .domain = has_real_input(self) ? DFTI_REAL : DFTI_COMPLEX,
                             .placement = self->problem.in_place ? DFTI_INPLACE : DFTI_NOT_INPLACE};
    for (int d = 0; d < self->problem.ndim; d++)
        described.shape[d] = self->problem.shape[d];
    return described;
}
