/* The private communicators go when the user's and its plans have gone, in any order and on several
 * threads at once. The argument is the number of cycles. */
#include "checks.h"

#include <pthread.h>
#include <stdlib.h>

enum { EDGE = 4, THREADS = 2 };

static _Atomic int live;
static long cycles = 20;

int MPI_Comm_dup(MPI_Comm comm, MPI_Comm *newcomm) {
    live++;
    return PMPI_Comm_dup(comm, newcomm);
}

int MPI_Comm_split_type(MPI_Comm comm, int split_type, int key, MPI_Info info, MPI_Comm *newcomm) {
    live++;
    return PMPI_Comm_split_type(comm, split_type, key, info, newcomm);
}

int MPI_Comm_free(MPI_Comm *comm) {
    live--;
    return PMPI_Comm_free(comm);
}

static void *cycle(void *parent) {
    wefft_problem problem = cube(EDGE, "");
    for (long i = 0; i < cycles; i++) {
        MPI_Comm comm = MPI_COMM_NULL;
        wefft_plan *plan = NULL;
        MPI_Comm_dup(*(MPI_Comm *)parent, &comm);
        CHECK_OK(wefft_plan_create(comm, &problem, &plan));
        if (i % 2)
            MPI_Comm_free(&comm);
        sample arrays = open_sample(plan, EDGE);
        check_forward(&arrays, 2);
        close_sample(&arrays);
        if (i % 2 == 0)
            MPI_Comm_free(&comm);
    }
    return NULL;
}

int main(int argc, char **argv) {
    int level = 0;
    MPI_Init_thread(&argc, &argv, MPI_THREAD_MULTIPLE, &level);
    CHECK(level == MPI_THREAD_MULTIPLE);
    if (argc > 1)
        cycles = strtol(argv[1], NULL, 10);
    MPI_Comm parents[THREADS];
    pthread_t threads[THREADS];
    for (int i = 0; i < THREADS; i++)
        PMPI_Comm_dup(MPI_COMM_WORLD, &parents[i]);
    for (int i = 0; i < THREADS; i++)
        CHECK(pthread_create(&threads[i], NULL, cycle, &parents[i]) == 0);
    for (int i = 0; i < THREADS; i++) {
        pthread_join(threads[i], NULL);
        PMPI_Comm_free(&parents[i]);
    }
    CHECK(live <= 4 * THREADS); /* those of the last two cycles may yet wait for other ranks */
    MPI_Finalize();
    CHECK(live == 0);
    return EXIT_SUCCESS;
}
