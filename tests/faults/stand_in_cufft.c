/* The stand-in for cuFFT. */
#include "../mpi/harness.h"
#include "stand_ins.h"

#include <cuda.h>
#include <cufft.h>
#include <stdlib.h>

static void *cufft_plans[256];

static int take_cufft_plan(cufftHandle *plan) {
    cufftHandle unused = 1;
    while (unused < LENGTH(cufft_plans) && cufft_plans[unused])
        unused++;
    if (unused == LENGTH(cufft_plans) || take_handle(&cufft_plans[unused]) != CUDA_SUCCESS)
        return CUFFT_ALLOC_FAILED;
    *plan = unused;
    return CUFFT_SUCCESS;
}

static int give_back_cufft_plan(cufftHandle plan) {
    free(cufft_plans[plan]);
    cufft_plans[plan] = NULL;
    return CUFFT_SUCCESS;
}

static int get_version(int *version) {
    *version = 1000 * (stand_in_cufft_cuda - 1);
    return CUFFT_SUCCESS;
}

const stand_in cufft_stand_ins[] = {STAND_IN(cufftGetVersion, get_version),
                                    STAND_IN(cufftCreate, take_cufft_plan),
                                    STAND_IN(cufftDestroy, give_back_cufft_plan),
                                    {0}};
