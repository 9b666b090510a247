/* What the layer promises beside boxes and values: behaviour single|multiple TEST... It is linked
 * ahead of FFTW. */
#include <dirent.h>
#include <fftw3-mpi.h>
#include <math.h>
#include <pthread.h>
#include <stdbool.h>
#include <stdint.h>
#include <stdlib.h>
#include <string.h>
#include <sys/mman.h>
#include <unistd.h>

#define WORLD MPI_COMM_WORLD
#define EXPECT(condition) expect(condition, #condition, __LINE__)

static int rank;

static void expect(bool holds, const char *text, int line) {
    if (holds)
        return;
    fprintf(stderr, "rank %d, line %d: not so that %s\n", rank, line, text);
    MPI_Abort(WORLD, 3);
}

/* A square whose transform is known, in place. */
typedef struct {
    ptrdiff_t n, rows, first, elements;
    fftw_complex *values;
    fftw_plan plan;
} square;

static square plan_square(ptrdiff_t n, unsigned flags) {
    square self = {.n = n};
    self.elements = fftw_mpi_local_size_2d(n, n, WORLD, &self.rows, &self.first);
    self.values = fftw_alloc_complex((size_t)self.elements);
    self.plan = fftw_mpi_plan_dft_2d(n, n, self.values, self.values, WORLD, FFTW_FORWARD, flags);
    EXPECT(self.plan);
    return self;
}

/* A spike at (1, 2). */
static void fill_square(const square *self, fftw_complex *values) {
    memset(values, 0, (size_t)self->elements * sizeof *values);
    if (self->first <= 1 && 1 < self->first + self->rows)
        values[(1 - self->first) * self->n + 2][0] = 1;
}

static void check_square(const square *self, fftw_complex *values) {
    for (ptrdiff_t i = 0; i < self->rows * self->n; i += 1 + i / 64) {
        ptrdiff_t turns = (self->first + i / self->n + 2 * (i % self->n)) % self->n;
        double angle = 2 * M_PI * (double)turns / (double)self->n;
        EXPECT(hypot(values[i][0] - cos(angle), values[i][1] + sin(angle)) < 1e-14);
    }
}

static void run_square(const square *self) {
    fill_square(self, self->values);
    fftw_execute(self->plan);
    check_square(self, self->values);
}

static void destroy_square(const square *self) {
    fftw_destroy_plan(self->plan);
    fftw_free(self->values);
}

static void planning_leaves_arrays_alone(void) {
    static const unsigned efforts[] = {FFTW_MEASURE, FFTW_PATIENT, FFTW_EXHAUSTIVE,
                                       FFTW_WISDOM_ONLY};
    enum { BYTES = 1 << 16 };
    void *locked = mmap(NULL, BYTES, PROT_NONE, MAP_PRIVATE | MAP_ANONYMOUS, -1, 0);
    for (int i = 0; i < 4; i++) {
        fftw_plan plan = fftw_mpi_plan_dft_r2c_2d(30, 20, locked, locked, WORLD, efforts[i]);
        EXPECT(plan);
        fftw_destroy_plan(plan);
    }
    munmap(locked, BYTES);
}

static void refusals(void) {
    static const ptrdiff_t shape[] = {6, 6}, empty[] = {6, 0}, huge[] = {1L << 40, 1L << 40};
    static const fftw_r2r_kind unknown[] = {FFTW_DHT, (fftw_r2r_kind)11};
    EXPECT(!fftw_mpi_plan_dft(0, shape, NULL, NULL, WORLD, FFTW_FORWARD, 0));
    EXPECT(!fftw_mpi_plan_dft(2, empty, NULL, NULL, WORLD, FFTW_FORWARD, 0));
    EXPECT(!fftw_mpi_plan_dft(2, huge, NULL, NULL, WORLD, FFTW_FORWARD, 0));
    EXPECT(!fftw_mpi_plan_dft_r2c(1, shape, NULL, NULL, WORLD, 0));
    EXPECT(!fftw_mpi_plan_r2r(2, shape, NULL, NULL, WORLD, unknown, 0));
    EXPECT(!fftw_mpi_plan_many_transpose(6, 6, -1, 0, 0, NULL, NULL, WORLD, 0));
    EXPECT(!fftw_mpi_plan_many_transpose(6, 6, 1, rank ? 0 : -1, 0, NULL, NULL, WORLD, 0));
    fftw_plan idle = fftw_mpi_plan_many_transpose(6, 6, 0, 0, 0, NULL, NULL, WORLD, 0);
    EXPECT(idle);
    fftw_execute(idle);
    fftw_destroy_plan(idle);
    fftw_destroy_plan(NULL);
}

/* FFTW's manual forbids it, and programs that plan with NULL arrays do it. */
static void other_placement(void) {
    square self = plan_square(12, FFTW_ESTIMATE);
    fftw_complex *other = fftw_alloc_complex((size_t)self.elements);
    fftw_plan apart = fftw_mpi_plan_dft_2d(12, 12, other, self.values, WORLD, FFTW_FORWARD, 0);
    fill_square(&self, other);
    fftw_mpi_execute_dft(self.plan, other, self.values);
    check_square(&self, self.values);
    fftw_execute_dft(apart, other, other);
    check_square(&self, other);
    fftw_destroy_plan(apart);
    fftw_free(other);
    destroy_square(&self);
}

static void inquiries(void) {
    square self = plan_square(12, FFTW_ESTIMATE);
    fftw_plan serial = fftw_plan_dft_1d(4, self.values, self.values, FFTW_FORWARD, FFTW_ESTIMATE);
    char *texts[] = {fftw_sprint_plan(self.plan), fftw_sprint_plan(serial)};
    EXPECT(strcmp(texts[0], "(wefft: fftw_mpi dft 12x12, forward)") == 0);
    EXPECT(strstr(texts[1], "dft") && !strstr(texts[1], "wefft"));
    double additions = 0, multiplications = 0, fused = 0;
    fftw_flops(self.plan, &additions, &multiplications, &fused);
    EXPECT(additions > 100 && fftw_cost(self.plan) > 0 && fftw_estimate_cost(self.plan) > 0);
    fftw_flops(serial, &additions, &multiplications, &fused);
    EXPECT(additions < 100);
    free(texts[0]);
    free(texts[1]);
    fftw_destroy_plan(serial);
    destroy_square(&self);
}

static bool can_plan_line(int length, unsigned flags) {
    fftw_complex *line = fftw_alloc_complex((size_t)length);
    fftw_plan plan = fftw_plan_dft_1d(length, line, line, FFTW_FORWARD, flags);
    fftw_destroy_plan(plan);
    fftw_free(line);
    return plan != NULL;
}

static void wisdom_travels(void) {
    int ranks = 1;
    MPI_Comm_size(WORLD, &ranks);
    EXPECT(can_plan_line(2 + rank, FFTW_MEASURE));
    EXPECT(!can_plan_line(2 + (rank + 1) % ranks, FFTW_WISDOM_ONLY));
    fftw_mpi_gather_wisdom(WORLD);
    fftw_mpi_broadcast_wisdom(WORLD);
    for (int r = 0; r < ranks; r++)
        EXPECT(can_plan_line(2 + r, FFTW_WISDOM_ONLY));
}

static int count_threads(void) {
    int count = -2;
    DIR *folder = opendir("/proc/self/task");
    while (folder && readdir(folder))
        count++;
    if (folder)
        closedir(folder);
    return count;
}

/* OpenMP keeps the threads of its last team. */
static void threads_follow(void) {
    int level = MPI_THREAD_SINGLE, before = count_threads();
    MPI_Query_thread(&level);
    fftw_plan_with_nthreads(rank ? 4 : 3);
    EXPECT(fftw_planner_nthreads() == (rank ? 4 : 3));
    square self = plan_square(512, FFTW_ESTIMATE);
    fftw_plan_with_nthreads(1);
    run_square(&self);
    EXPECT(count_threads() == before + (level == MPI_THREAD_SINGLE ? 0 : 2));
    destroy_square(&self);
}

static void *run_often(void *self) {
    for (int i = 0; i < 20; i++)
        run_square(self);
    return NULL;
}

/* Rank 0 runs both at once, and the others one after the other, while a third plan is made. */
static void concurrent_runs(void) {
    square first = plan_square(24, FFTW_ESTIMATE), second = plan_square(40, FFTW_ESTIMATE);
    for (int is_apart = 0; is_apart < 2; is_apart++) {
        pthread_t thread;
        bool has_thread = is_apart || rank == 0;
        EXPECT(!has_thread || pthread_create(&thread, NULL, run_often, &first) == 0);
        run_often(&second);
        square larger = plan_square(64, FFTW_ESTIMATE);
        destroy_square(&larger);
        EXPECT(has_thread ? pthread_join(thread, NULL) == 0 : !run_often(&first));
    }
    destroy_square(&first);
    destroy_square(&second);
}

static double resident_bytes(void *begin, size_t bytes) {
    size_t page = (size_t)sysconf(_SC_PAGESIZE), resident = 0;
    unsigned char *pages = calloc(bytes / page, 1);
    EXPECT(pages && mincore(begin, bytes, pages) == 0);
    for (size_t i = 0; pages && i < bytes / page; i++)
        resident += page * (pages[i] & 1);
    free(pages);
    return (double)resident;
}

typedef enum { MAPPED, RESIDENT } measure;

/* Of the workspaces that this rank maps, its peers' among them. */
static double shared_mebibytes(measure wanted) {
    double bytes = 0;
    char line[4096];
    FILE *maps = fopen("/proc/self/maps", "r");
    while (maps && fgets(line, sizeof line, maps)) {
        void *begin = NULL, *end = NULL;
        if (!strstr(line, "memfd:wefft") || sscanf(line, "%p-%p", &begin, &end) != 2)
            continue;
        size_t mapped = (uintptr_t)end - (uintptr_t)begin;
        bytes += wanted == MAPPED ? (double)mapped : resident_bytes(begin, mapped);
    }
    if (maps)
        fclose(maps);
    return bytes / (1 << 20);
}

static fftw_plan plan_cube(ptrdiff_t n, bool in_place) {
    static fftw_complex unused[2];
    MPI_Comm copy;
    MPI_Comm_dup(WORLD, &copy);
    fftw_plan plan = fftw_mpi_plan_dft_3d(n, n, n, unused, unused + !in_place, copy, FFTW_FORWARD,
                                          FFTW_MPI_TRANSPOSED_OUT);
    MPI_Comm_free(&copy);
    EXPECT(plan);
    return plan;
}

/* The arrays have 32, 63 and 256 MiB. */
static void one_workspace(void) {
    square small = plan_square(16, FFTW_ESTIMATE);
    fftw_plan plans[] = {plan_cube(128, false), plan_cube(160, false), plan_cube(160, true),
                         plan_cube(128, false)};
    EXPECT(shared_mebibytes(MAPPED) > 60 && shared_mebibytes(MAPPED) < 95);
    run_square(&small);
    for (int i = 0; i < 4; i++)
        fftw_destroy_plan(plans[i]);
    fftw_plan large = plan_cube(256, true);
    EXPECT(shared_mebibytes(MAPPED) < 64);
    run_square(&small);
    fftw_destroy_plan(large);
    destroy_square(&small);
}

/* As under a garbage collector, rank 0 is early. The large array has 25 MiB. */
static void destroyed_out_of_step(void) {
    square small = plan_square(16, FFTW_ESTIMATE), large = plan_square(1280, FFTW_ESTIMATE);
    run_square(&large);
    EXPECT(shared_mebibytes(RESIDENT) > 12);
    if (rank == 0)
        destroy_square(&large);
    run_square(&small);
    square other = plan_square(20, FFTW_ESTIMATE), again = plan_square(1280, FFTW_ESTIMATE);
    run_square(&again);
    if (rank != 0)
        destroy_square(&large);
    destroy_square(rank ? &again : &other);
    destroy_square(rank ? &other : &again);
    run_square(&small);
    MPI_Barrier(WORLD);
    EXPECT(shared_mebibytes(RESIDENT) < 2);
    if (rank == 0)
        destroy_square(&small);
    square last = plan_square(1280, FFTW_ESTIMATE);
    if (rank != 0)
        destroy_square(&small);
    run_square(&last);
    destroy_square(&last);
}

/* Each array has 1 GiB, which planning does not touch. */
static void large_plans_out_of_place(void) {
    static fftw_complex unused[2];
    fftw_plan there = fftw_mpi_plan_dft_r2c_3d(512, 512, 512, unused[0], unused + 1, WORLD, 0);
    fftw_plan back = fftw_mpi_plan_dft_c2r_3d(512, 512, 512, unused + 1, unused[0], WORLD, 0);
    EXPECT(there && back && shared_mebibytes(MAPPED) < 100);
    fftw_destroy_plan(there);
    fftw_destroy_plan(back);
}

/* Two plans are equal. Two others are equal only on rank 2, which has no data. */
static void equal_plans(void) {
    square first = plan_square(12, FFTW_ESTIMATE), second = plan_square(12, FFTW_ESTIMATE);
    destroy_square(&first);
    run_square(&second);
    destroy_square(&second);
    fftw_plan plans[2];
    double values[16];
    for (int i = 0; i < 2; i++)
        plans[i] = fftw_mpi_plan_many_transpose(2, 4, 1, 1, 2 + i, values, values, WORLD, 0);
    for (int i = 0; i < 2; i++) {
        for (int j = 0; j < 4; j++)
            values[j] = 10 * rank + j;
        fftw_execute(plans[i]);
        EXPECT(rank != 1 || values[1] == 12 + i);
        fftw_destroy_plan(plans[i]);
    }
}

static void failed_run(void) {
    fftw_plan plan = plan_cube(8, false);
    fftw_complex *values = fftw_alloc_complex(1024);
    fftw_mpi_execute_dft(plan, values, values + 1);
    puts("the run has returned");
}

static void failed_planning(void) {
    setenv("WEFFT_OPTIONS", "colour=red", true);
    if (fftw_mpi_plan_dft_2d(12, 12, NULL, NULL, WORLD, FFTW_FORWARD, 0))
        puts("a plan has returned");
    unsetenv("WEFFT_OPTIONS");
}

static void null_plan(void) {
    fftw_execute(fftw_mpi_plan_dft_2d(0, 4, NULL, NULL, WORLD, FFTW_FORWARD, 0));
    puts("the run has returned");
}

static void late_run(void) {
    square self = plan_square(8, FFTW_ESTIMATE);
    MPI_Finalize();
    fftw_execute(self.plan);
    puts("the run has returned");
}

#define TEST(name)                                                                                 \
    { #name, name }

static const struct {
    const char *name;
    void (*run)(void);
} tests[] = {TEST(planning_leaves_arrays_alone),
             TEST(refusals),
             TEST(other_placement),
             TEST(inquiries),
             TEST(wisdom_travels),
             TEST(threads_follow),
             TEST(concurrent_runs),
             TEST(one_workspace),
             TEST(destroyed_out_of_step),
             TEST(equal_plans),
             TEST(large_plans_out_of_place),
             TEST(failed_planning),
             TEST(failed_run),
             TEST(null_plan),
             TEST(late_run),
             {0}};

/* The first argument is the level of MPI's thread support. One plan outlives MPI. */
int main(int argc, char **argv) {
    int wanted = strcmp(argv[1], "multiple") == 0 ? MPI_THREAD_MULTIPLE : MPI_THREAD_SINGLE, level;
    MPI_Init_thread(&argc, &argv, wanted, &level);
    MPI_Comm_rank(WORLD, &rank);
    fftw_init_threads();
    fftw_mpi_init();
    for (int i = 2; i < argc; i++) {
        int t = 0;
        while (tests[t].name && strcmp(tests[t].name, argv[i]) != 0)
            t++;
        EXPECT(tests[t].run);
        if (tests[t].run)
            tests[t].run();
    }
    square last = plan_square(8, FFTW_ESTIMATE);
    fftw_mpi_cleanup();
    MPI_Finalize();
    destroy_square(&last);
    return 0;
}
