/* On a GPU that NVRTC does not know, kernels go through PTX, and give the bits of a cubin. */
#include "known_arrays.h"

#include "api/plan.h"
#include "cuda/driver/device.h"

/* The oldest that both NVRTC 12 and 13 know. */
enum { TURING = 75 };

static nvrtcResult count_only_turing(int *count) {
    *count = 1;
    return NVRTC_SUCCESS;
}

static nvrtcResult list_only_turing(int *architectures) {
    *architectures = TURING;
    return NVRTC_SUCCESS;
}

/* Returns the spectrum, which the caller frees. */
static void *transform(const wefft_problem *problem, wf_target *target, size_t *bytes) {
    known_arrays arrays = open_arrays(problem, 0);
    *target = ((const wf_device *)arrays.plan->instance.context)->target;
    *bytes = wefft_plan_bytes(arrays.plan, WEFFT_OUT);
    CHECK_OK(wefft_forward(arrays.plan, arrays.array[WEFFT_IN], arrays.array[WEFFT_OUT]));
    CHECK(array_error(&arrays, WEFFT_OUT) < known_field_tolerance(problem));
    void *spectrum = arrays.host[WEFFT_OUT];
    arrays.host[WEFFT_OUT] = NULL;
    close_arrays(&arrays);
    return spectrum;
}

static void compare(wefft_problem problem) {
    problem.platform = WEFFT_CUDA;
    wf_target target;
    size_t bytes = 0;
    void *usual = transform(&problem, &target, &bytes);
    bool can_differ = target.architecture > TURING;
    wf_cuda_functions real = wf_cuda;
    if (can_differ) {
        wf_cuda.nvrtcGetNumSupportedArchs = count_only_turing;
        wf_cuda.nvrtcGetSupportedArchs = list_only_turing;
    }
    void *through_ptx = transform(&problem, &target, &bytes);
    wf_cuda = real;
    CHECK(memcmp(usual, through_ptx, bytes) == 0);
    free(usual);
    free(through_ptx);
    if (can_differ)
        CHECK(target.is_ptx);
    else
        puts("skipped PTX: the GPU is too old");
}

int main(void) {
    start_on_gpu();
    compare((wefft_problem){.ndim = 3, .shape = {48, 34, 1024}});
    compare((wefft_problem){.ndim = 2, .shape = {60, 64}, .type = WEFFT_C64});
    /* The kernels around cuFFT. */
    compare((wefft_problem){.ndim = 2, .shape = {131, 20}, .options = "engine=cufft"});
    MPI_Finalize();
    return EXIT_SUCCESS;
}
