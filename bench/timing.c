/* The frame of a measuring program, and its clock. */
#include "timing.h"

#include "failure.h"

#include <stdlib.h>
#include <string.h>

int run_program(const command *self, int argc, char **argv) {
    static request asked;
    if (argc == 2 && strcmp(argv[1], "--help") == 0) {
        printf("%s %s\n  %s\n\n", self->name, self->operands, self->summary);
        print_flags(self->flags);
        return 0;
    }
    int level = 0;
    MPI_Init_thread(&argc, &argv, MPI_THREAD_FUNNELED, &level);
    wefft_status status = agree(read_arguments(self, argc, argv, &asked));
    if (!status)
        status = self->run(&asked);
    if (status && world_rank() == 0)
        (void)fprintf(stderr, "%s: %s\n", self->name, failure_message());
    MPI_Finalize();
    return (int)status;
}

double start_together(void) {
    MPI_Barrier(MPI_COMM_WORLD);
    return MPI_Wtime();
}

double slowest_since(double start) {
    double seconds = MPI_Wtime() - start;
    MPI_Allreduce(MPI_IN_PLACE, &seconds, 1, MPI_DOUBLE, MPI_MAX, MPI_COMM_WORLD);
    return seconds;
}

static int rising(const void *one, const void *other) {
    double left = *(const double *)one, right = *(const double *)other;
    return (left > right) - (left < right);
}

double median(double *values, int count) {
    qsort(values, (size_t)count, sizeof *values, rising);
    return (values[(count - 1) / 2] + values[count / 2]) / 2;
}
