/* The answer of an Open MPI 4 that was built with CUDA, whether or not that is turned on. */

int MPIX_Query_cuda_support(void); // NOLINT(readability-identifier-naming)

int MPIX_Query_cuda_support(void) {
    return 1;
}
