/* Gives the processes of a node its GPUs in turn. A plan may hold only some of them, and cannot ask
 * the others, so their order comes from the launcher. */
#include "cuda/driver/gpu_choice.h"

#include <limits.h>
#include <stdatomic.h>
#include <stdlib.h>

/* Slurm comes last, since another launcher's processes inherit the value of their batch script. */
static const char *const local_rank_variables[] = {"OMPI_COMM_WORLD_LOCAL_RANK", /* Open MPI */
                                                   "MV2_COMM_WORLD_LOCAL_RANK",  /* MVAPICH */
                                                   "MPI_LOCALRANKID",    /* MPICH, Intel MPI */
                                                   "PALS_LOCAL_RANKID",  /* Cray */
                                                   "LOCAL_RANK",         /* torchrun */
                                                   "FLUX_TASK_LOCAL_ID", /* Flux */
                                                   "SLURM_LOCALID",
                                                   NULL};

/* A plan without MPI may not ask MPI for this. */
static const char *const world_rank_variables[] = {"PMIX_RANK", "PMI_RANK", NULL};

/* From the first variable that holds a rank. */
static int read_rank(const char *const *variables, int otherwise) {
    for (; *variables; variables++) {
        const char *text = getenv(*variables);
        char *end = NULL;
        long rank = text ? strtol(text, &end, 10) : -1;
        if (rank >= 0 && rank <= INT_MAX && end != text && !*end)
            return (int)rank;
    }
    return otherwise;
}

/* Failing the launcher's word, a plan with a rank for each GPU spreads over all of them by itself.
 * For a smaller one the world's ranks serve, which by default are consecutive on a node. */
static int local_rank(const wf_platform_request *request, int gpus) {
    int guess = request->host_size < gpus ? read_rank(world_rank_variables, request->host_rank)
                                          : request->host_rank;
    return read_rank(local_rank_variables, guess);
}

int wf_choose_gpu(const wf_platform_request *request, int gpus) {
    static atomic_int first = -1;
    int unset = -1;
    if (first == unset)
        atomic_compare_exchange_strong(&first, &unset, local_rank(request, gpus));
    return first % gpus;
}
