/* The stand-in for NVSHMEM. */
#include "../mpi/harness.h"
#include "stand_in_driver.h"
#include "stand_ins.h"
#include "system_calls.h"

#include <stdlib.h>

/* NVSHMEM's PEs are the world's ranks. A start on a full GPU leaves it half built for good. */
enum { NOT_STARTED, HALF_BUILT, STARTED };
static int nvshmem_status = NOT_STARTED;

static int start_nvshmem(void) {
    nvshmem_status = stand_in_driver.is_full || nvshmem_status == HALF_BUILT ? HALF_BUILT : STARTED;
    return 0;
}

static void end_nvshmem(void) {
    nvshmem_status = NOT_STARTED;
}

static int get_nvshmem_status(void) {
    return nvshmem_status;
}

static int get_pe(void) {
    return rank_in(MPI_COMM_WORLD);
}

static int count_pes(void) {
    return size_of(MPI_COMM_WORLD);
}

static void *take_symmetric_memory(size_t bytes) {
    void *memory = take_resource(bytes);
    int is_everywhere = memory != NULL;
    MPI_Allreduce(MPI_IN_PLACE, &is_everywhere, 1, MPI_INT, MPI_LAND, MPI_COMM_WORLD);
    if (is_everywhere)
        return memory;
    free(memory);
    return NULL;
}

const stand_in nvshmem_stand_ins[] = {STAND_IN(nvshmemx_hostlib_init_attr, start_nvshmem),
                                      STAND_IN(nvshmemx_hostlib_finalize, end_nvshmem),
                                      STAND_IN(nvshmemx_init_status, get_nvshmem_status),
                                      STAND_IN(nvshmem_my_pe, get_pe),
                                      STAND_IN(nvshmem_n_pes, count_pes),
                                      STAND_IN(nvshmem_malloc, take_symmetric_memory),
                                      STAND_IN(nvshmem_free, give_back),
                                      {0}};
