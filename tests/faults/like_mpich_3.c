/* The answers of a CUDA-aware MPICH 3.4 that was built with assertions. */
#include <stdlib.h>

// NOLINTBEGIN(readability-identifier-naming)
int MPIX_GPU_query_support(int gpu_type, int *is_supported);
int MPIX_Query_cuda_support(void);

int MPIX_GPU_query_support(int gpu_type, int *is_supported) {
    *is_supported = gpu_type == 0;
    return 0;
}

int MPIX_Query_cuda_support(void) {
    abort();
}
// NOLINTEND(readability-identifier-naming)
