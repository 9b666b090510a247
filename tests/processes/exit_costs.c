/* A run on one machine sends no message, an exit with live plans sends one a round, and every
 * message of Wefft's is received. */
#include "checks.h"

#include <stdlib.h>

enum { EDGE = 8, PLANS = 5 };

static int sends, receives, completed;

int MPI_Isend(const void *buf, int count, MPI_Datatype datatype, int dest, int tag, MPI_Comm comm,
              MPI_Request *request) {
    sends++;
    return PMPI_Isend(buf, count, datatype, dest, tag, comm, request);
}

int MPI_Irecv(void *buf, int count, MPI_Datatype datatype, int source, int tag, MPI_Comm comm,
              MPI_Request *request) {
    receives++;
    return PMPI_Irecv(buf, count, datatype, source, tag, comm, request);
}

int MPI_Testall(int count, MPI_Request array_of_requests[], int *flag,
                MPI_Status array_of_statuses[]) {
    int code = PMPI_Testall(count, array_of_requests, flag, array_of_statuses);
    completed += *flag ? count : 0;
    return code;
}

int main(int argc, char **argv) {
    MPI_Init(&argc, &argv);
    int ranks = 0, rounds = 0;
    MPI_Comm_size(MPI_COMM_WORLD, &ranks);
    while (1 << rounds < ranks)
        rounds++;
    wefft_problem problem = cube(EDGE, "transport=shared");
    wefft_plan *plans[PLANS];
    for (int i = 0; i < PLANS; i++)
        CHECK_OK(wefft_plan_create(MPI_COMM_WORLD, &problem, &plans[i]));
    sample arrays = open_sample(plans[0], EDGE);
    int before = sends;
    check_forward(&arrays, 2);
    CHECK(sends == before);
    wefft_plan_destroy(plans[1]);
    before = sends;
    MPI_Finalize();
    CHECK(sends - before == rounds);
    CHECK(sends == receives && completed == sends + receives);
    close_sample(&arrays);
    for (int i = 2; i < PLANS; i++)
        wefft_plan_destroy(plans[i]);
    return EXIT_SUCCESS;
}
