/* The ranks of the run: their place on a node, their cores, and waiting without using them. */
#include "ranks.h"

#include <errno.h>
#include <omp.h>
#include <sched.h>
#include <stdlib.h>
#include <unistd.h>

static int node_rank, node_size;
static int own_threads;
static cpu_set_t *cores; /* of each rank of the node */

void survey_ranks(void) {
    MPI_Comm node;
    MPI_Comm_split_type(MPI_COMM_WORLD, MPI_COMM_TYPE_SHARED, 0, MPI_INFO_NULL, &node);
    MPI_Comm_rank(node, &node_rank);
    MPI_Comm_size(node, &node_size);
    cpu_set_t own_cores;
    if (sched_getaffinity(0, sizeof own_cores, &own_cores) != 0)
        give_up("asking for this rank's cores", "the system refused");
    cores = must_have(calloc((size_t)node_size, sizeof *cores));
    MPI_Allgather(&own_cores, sizeof own_cores, MPI_BYTE, cores, sizeof own_cores, MPI_BYTE, node);
    MPI_Comm_free(&node);
}

int rank_on_node(void) {
    return node_rank;
}

int ranks_on_node(void) {
    return node_size;
}

/* A launcher that binds this rank to one core also leaves OpenMP with one thread by default. */
void borrow_cores(void) {
    own_threads = omp_get_max_threads();
    omp_set_num_threads(node_size);
#pragma omp parallel
    if (sched_setaffinity(0, sizeof(cpu_set_t), &cores[omp_get_thread_num()]) != 0)
        give_up("using the other ranks' cores", "the system refused");
}

void return_cores(void) {
    omp_set_num_threads(own_threads);
    omp_pause_resource_all(omp_pause_soft);
}

/* Waking is not free, so a rank sleeps for longer the longer it has waited. */
void sleep_until_all_arrive(void) {
    MPI_Request arrival;
    MPI_Ibarrier(MPI_COMM_WORLD, &arrival);
    int arrived = 0;
    for (useconds_t pause = 250; MPI_Test(&arrival, &arrived, MPI_STATUS_IGNORE), !arrived;) {
        usleep(pause);
        pause += pause < 8000 ? pause : 0;
    }
}

void give_up(const char *action, const char *cause) {
    (void)fprintf(stderr, "%s: rank %d: %s: %s\n", program_invocation_short_name, world_rank(),
                  action, cause);
    MPI_Abort(MPI_COMM_WORLD, EXIT_FAILURE);
    exit(EXIT_FAILURE);
}

void *must_have(void *memory) {
    if (!memory)
        give_up("allocating", "out of memory");
    return memory;
}
