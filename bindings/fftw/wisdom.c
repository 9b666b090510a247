/* Wisdom travels as FFTW's text, along a binomial tree. A rank without FFTW has none. */
#include "wisdom.h"

#include "plan.h"
#include "real_fftw.h"

#include <stdlib.h>
#include <string.h>

static void send_wisdom(wisdom_calls calls, int to, MPI_Comm comm) {
    char *(*export)(void) = find_in_fftw(calls.export_to_string);
    char *text = export ? export() : NULL;
    MPI_Send(text, text ? (int)strlen(text) : 0, MPI_CHAR, to, 0, comm);
    free(text);
}

static void receive_wisdom(wisdom_calls calls, int from, MPI_Comm comm) {
    MPI_Status status;
    int length = 0;
    MPI_Probe(from, 0, comm, &status);
    MPI_Get_count(&status, MPI_CHAR, &length);
    char *text = calloc((size_t)length + 1, 1);
    if (!text)
        end_job(calls.import_from_string, "there is no memory for another rank's wisdom");
    MPI_Recv(text, length, MPI_CHAR, from, 0, comm, MPI_STATUS_IGNORE);
    int (*import)(const char *) = find_in_fftw(calls.import_from_string);
    if (import && length > 0)
        import(text);
    free(text);
}

/* A rank's parent is the rank without its lowest bit. */
static void walk_tree(wisdom_calls calls, MPI_Comm comm, bool is_to_root) {
    MPI_Comm own;
    int rank = 0, ranks = 1;
    MPI_Comm_dup(comm, &own);
    MPI_Comm_rank(own, &rank);
    MPI_Comm_size(own, &ranks);
    if (rank > 0 && !is_to_root)
        receive_wisdom(calls, rank & (rank - 1), own);
    for (int64_t bit = 1; !(rank & bit) && rank + bit < ranks; bit *= 2)
        (is_to_root ? receive_wisdom : send_wisdom)(calls, (int)(rank + bit), own);
    if (rank > 0 && is_to_root)
        send_wisdom(calls, rank & (rank - 1), own);
    MPI_Comm_free(&own);
}

void gather_wisdom(wisdom_calls calls, MPI_Comm comm) {
    walk_tree(calls, comm, true);
}

void broadcast_wisdom(wisdom_calls calls, MPI_Comm comm) {
    walk_tree(calls, comm, false);
}
