/* What the examples share: they stop at the first failure, with its wefft_status as the exit code.
 */
#ifndef EXAMPLE_H
#define EXAMPLE_H

#include <stdlib.h>
#include <wefft.h>

static const double pi = 3.14159265358979323846;

static inline int my_rank(void) {
    int rank = 0;
    MPI_Comm_rank(MPI_COMM_WORLD, &rank);
    return rank;
}

/* All ranks leave together. */
static inline _Noreturn void stop(wefft_status status, const char *message) {
    if (my_rank() == 0)
        fprintf(stderr, "%s\n", message);
    MPI_Finalize();
    exit((int)status);
}

/* A collective call fails on all ranks alike. */
static inline void check_collective(wefft_status status) {
    if (status != WEFFT_OK)
        stop(status, wefft_error_message());
}

/* Any other call may fail on one rank alone. */
static inline void check_local(wefft_status status) {
    if (status == WEFFT_OK)
        return;
    fprintf(stderr, "rank %d: %s\n", my_rank(),
            status == WEFFT_NO_MEMORY ? "out of memory" : wefft_error_message());
    MPI_Abort(MPI_COMM_WORLD, (int)status);
    exit((int)status);
}

/* Collective. Memory of the plan's platform, for wefft_free. */
static inline void *allocate(wefft_plan *plan, size_t bytes) {
    void *memory = NULL;
    check_collective(wefft_allocate(plan, bytes, &memory));
    return memory;
}

/* Zeros on the host, for free. */
static inline double *zeros(int64_t count) {
    double *memory = calloc((size_t)count + 1, sizeof *memory);
    check_local(memory ? WEFFT_OK : WEFFT_NO_MEMORY);
    return memory;
}

/* Reads 64 or 61x67x59. */
static inline bool read_lengths(const char *text, int64_t least, int64_t lengths[3]) {
    char *end = NULL;
    lengths[0] = lengths[1] = lengths[2] = strtol(text, &end, 10);
    for (int d = 1; d < 3 && (d > 1 || *end); d++)
        lengths[d] = *end == 'x' ? strtol(end + 1, &end, 10) : 0;
    for (int d = 0; d < 3; d++)
        if (lengths[d] < least || lengths[d] > 1000000)
            return false;
    return *end == '\0';
}

/* The global index of the element that is number `at` in a dense box. */
static inline void index_of(const wefft_box *box, int64_t at, int64_t index[3]) {
    for (int d = 2; d >= 0; at /= box->count[d--])
        index[d] = box->start[d] + at % box->count[d];
}

static inline int64_t volume_of(const wefft_box *box) {
    return box->count[0] * box->count[1] * box->count[2];
}

#endif
