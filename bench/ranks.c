/* The ranks of the run: their place on a node, their cores, and waiting without using them. */
#include "ranks.h"

#include <errno.h>
#include <omp.h>
#include <sched.h>
#include <stdlib.h>
#include <time.h>
#include <unistd.h>

/* A nap outlasts a tick of the scheduler, at which other threads' processor time is counted. */
enum { NAP_MICROSECONDS = 5000, MOST_NAPS = 60 };

static int node_rank, node_size;
static int own_threads;
static cpu_set_t *cores; /* of each rank of the node */
static cpu_set_t all_cores;

static void move_thread(pid_t thread, const cpu_set_t *to) {
    if (sched_setaffinity(thread, sizeof *to, to) != 0)
        give_up("using the other ranks' cores", "the system refused");
}

/* Ranks that wake together from a sleep crowd on a few cores, for longer than a turn. */
static void bind_unbound_ranks(void) {
    for (int rank = 0; rank < node_size; rank++)
        if (CPU_COUNT(&cores[rank]) != node_size || CPU_COUNT(&all_cores) != node_size)
            return;
    for (int core = 0, rank = 0; rank < node_size; core++)
        if (CPU_ISSET(core, &all_cores)) {
            CPU_ZERO(&cores[rank]);
            CPU_SET(core, &cores[rank]);
            rank++;
        }
    move_thread(0, &cores[node_rank]);
    omp_set_num_threads(1);
}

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
    for (int rank = 0; rank < node_size; rank++)
        CPU_OR(&all_cores, &all_cores, &cores[rank]);
    bind_unbound_ranks();
}

int rank_on_node(void) {
    return node_rank;
}

int ranks_on_node(void) {
    return node_size;
}

void lend_cores(int rank, pid_t thread) {
    move_thread(thread, &cores[rank]);
}

/* A launcher that binds this rank to one core also leaves OpenMP with one thread by default. */
void borrow_cores(void) {
    own_threads = omp_get_max_threads();
    omp_set_num_threads(node_size);
    move_thread(0, &all_cores);
#pragma omp parallel
    if (omp_get_thread_num() > 0)
        lend_cores(omp_get_thread_num(), 0);
}

void visit_own_core(void) {
    lend_cores(node_rank, 0);
    move_thread(0, &all_cores);
}

static bool other_threads_sleep(void) {
    clock_t before = clock();
    usleep(NAP_MICROSECONDS);
    return (double)(clock() - before) / CLOCKS_PER_SEC < 0.25e-6 * NAP_MICROSECONDS;
}

/* The threads live on, since libraries keep memory for each. They fall asleep on the cores that
 * they have: on one, each would spin through the others' time. */
void return_cores(void) {
    lend_cores(node_rank, 0);
    omp_set_num_threads(own_threads);
    for (int nap = 0; node_size > 1 && nap < MOST_NAPS && !other_threads_sleep();)
        nap++;
}

/* Waking is not free, so a rank sleeps for longer the longer it has waited. */
void sleep_until_rank_0_arrives(void) {
    if (world_rank() == 0) {
        for (int rank = 1; rank < world_size(); rank++)
            MPI_Send(NULL, 0, MPI_BYTE, rank, 0, MPI_COMM_WORLD);
        return;
    }
    MPI_Request arrival;
    MPI_Irecv(NULL, 0, MPI_BYTE, 0, 0, MPI_COMM_WORLD, &arrival);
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
