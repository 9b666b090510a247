/* Gives the processes of a node its GPUs in turn. A plan may hold only some of them, and cannot ask
 * the others, so their order comes from the launcher. */
#include "cuda/gpu_choice.h"

#include <limits.h>
#include <stdatomic.h>
#include <stdlib.h>

/* Slurm comes last, since another launcher's processes inherit the value of their batch script. */
static const char *const variables[] = {
    "OMPI_COMM_WORLD_LOCAL_RANK", /* Open MPI */
    "MV2_COMM_WORLD_LOCAL_RANK",  /* MVAPICH */
    "MPI_LOCALRANKID",            /* MPICH, Intel MPI */
    "PALS_LOCAL_RANKID",          /* Cray */
    "LOCAL_RANK",                 /* torchrun */
    "FLUX_TASK_LOCAL_ID",         /* Flux */
    "SLURM_LOCALID",
};

/* Negative if no launcher names it. */
static int launchers_local_rank(void) {
    for (size_t i = 0; i < sizeof variables / sizeof *variables; i++) {
        const char *text = getenv(variables[i]);
        char *end = NULL;
        long rank = text ? strtol(text, &end, 10) : -1;
        if (rank >= 0 && rank <= INT_MAX && end != text && !*end)
            return (int)rank;
    }
    return -1;
}

/* A plan with a rank for each GPU spreads over all of them by itself. For a smaller one the world's
 * ranks serve, which launchers by default give to a node in one run. */
static int local_rank(const wf_platform_request *request, int gpus) {
    int rank = launchers_local_rank(), has_started = 0, has_ended = 0;
    if (rank >= 0)
        return rank;
    rank = request->host_rank;
    MPI_Initialized(&has_started);
    MPI_Finalized(&has_ended);
    if (request->host_size < gpus && has_started && !has_ended)
        MPI_Comm_rank(MPI_COMM_WORLD, &rank);
    return rank;
}

int wf_choose_gpu(const wf_platform_request *request, int gpus) {
    static atomic_int first = -1;
    int unset = -1;
    if (first == unset)
        atomic_compare_exchange_strong(&first, &unset, local_rank(request, gpus));
    return first % gpus;
}
