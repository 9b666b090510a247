/* Random FFTW-MPI programs, on each rank count up to the job's: programs FIRST_SEED COUNT.
 * They check their own values, and print their boxes and refusals for a comparison of two runs. */
#include "program.h"

#include <stdlib.h>
#include <unistd.h>

/* Plans that live at once, and so share a workspace. */
enum { ALIVE = 3, MOST_RANKS = 64 };

static int faults;

static const calls *calls_of(const program *self) {
    return self->is_single ? &fftwf_calls : &fftw_calls;
}

/* FFTW refuses some such problems, and gets others wrong or keeps their order secret. They are
 * scrambled, have an axis of length 1, or are a plain c2r with two block sizes. */
static bool is_beyond_fftw(const program *self) {
    bool is_thin = false;
    for (int d = 0; d < self->ndim; d++)
        is_thin |= self->shape[d] == 1;
    return is_thin ||
           (self->ndim == 1 && self->flags & (FFTW_MPI_SCRAMBLED_IN | FFTW_MPI_SCRAMBLED_OUT)) ||
           (self->family == C2R && !cut_axis(self, 0) && self->block[0] != self->block[1]);
}

/* A line's boxes are the library's choice. */
static void print_program(const program *self) {
    int rank = 0, ranks = 1;
    MPI_Comm_rank(self->comm, &rank);
    MPI_Comm_size(self->comm, &ranks);
    range all[MOST_RANKS][2];
    MPI_Gather(self->held, sizeof self->held, MPI_BYTE, all, sizeof self->held, MPI_BYTE, 0,
               self->comm);
    if (rank != 0)
        return;
    printf("seed %lu on %d: family %d, %s, flags %x, fields %td, blocks %td %td, shape",
           (unsigned long)self->seed, ranks, self->family, self->in_place ? "in place" : "apart",
           self->flags, self->fields, self->block[0], self->block[1]);
    for (int d = 0; d < self->ndim; d++)
        printf(" %td", self->shape[d]);
    printf(": %s", is_beyond_fftw(self) ? "either" : self->plan ? "planned" : "refused");
    for (int r = 0; r < ranks && self->ndim > 1; r++)
        printf(" %td+%td,%td+%td", all[r][0].start, all[r][0].count, all[r][1].start,
               all[r][1].count);
    printf("\n");
    fflush(stdout);
}

static void check(const program *self) {
    if (!self->plan || (getenv("IS_REAL_FFTW") && is_beyond_fftw(self)))
        return;
    const char *fault = check_run(self);
    if (fault)
        fprintf(stderr, "seed %lu: %s\n", (unsigned long)self->seed, fault);
    faults += fault != NULL;
}

static void begin(program *self) {
    calls_of(self)->ask_sizes(self);
    self->arrays[0] = fftw_malloc(self->bytes);
    self->arrays[1] = self->in_place ? self->arrays[0] : fftw_malloc(self->bytes);
    calls_of(self)->plan(self);
    print_program(self);
    check(self);
}

/* Later plans have come and gone since its first run. */
static void end(program *self) {
    if (!self->arrays[0])
        return;
    if (self->seed % 2)
        check(self);
    calls_of(self)->destroy(self);
    fftw_free(self->arrays[0]);
    if (!self->in_place)
        fftw_free(self->arrays[1]);
}

static void run_programs(uint64_t first, int count, MPI_Comm comm) {
    program alive[ALIVE] = {0};
    for (int i = 0; i < count + ALIVE; i++) {
        program *self = &alive[i % ALIVE];
        end(self);
        *self = i < count ? draw_program(first + (uint64_t)i, comm) : (program){0};
        if (i < count)
            begin(self);
    }
}

static void sleep_until_all_are_here(void) {
    MPI_Request request;
    MPI_Ibarrier(MPI_COMM_WORLD, &request);
    for (int is_done = false; !is_done; usleep(2000))
        MPI_Test(&request, &is_done, MPI_STATUS_IGNORE);
}

int main(int argc, char **argv) {
    MPI_Init(&argc, &argv);
    fftw_mpi_init();
    fftwf_mpi_init();
    int rank = 0, ranks = 1, count = argc == 3 ? (int)strtol(argv[2], NULL, 10) : 0;
    MPI_Comm_rank(MPI_COMM_WORLD, &rank);
    MPI_Comm_size(MPI_COMM_WORLD, &ranks);
    if (count <= 0 || ranks > MOST_RANKS)
        MPI_Abort(MPI_COMM_WORLD, 2);
    uint64_t seed = strtoull(argv[1], NULL, 10);
    for (int size = 1; size <= ranks; size++, seed += (uint64_t)count) {
        MPI_Comm comm;
        MPI_Comm_split(MPI_COMM_WORLD, rank < size ? 0 : MPI_UNDEFINED, rank, &comm);
        if (comm != MPI_COMM_NULL) {
            run_programs(seed, count, comm);
            MPI_Comm_free(&comm);
        }
        sleep_until_all_are_here();
    }
    fftw_mpi_cleanup();
    fftwf_mpi_cleanup();
    MPI_Finalize();
    return faults > 0;
}
