/* wefft_solvers: times each feature for solvers beside the plain ways to the same result. */
#include "race.h"
#include "ranks.h"
#include "report.h"
#include "solver_ways.h"
#include "spelling.h"
#include "timing.h"

#include <getopt.h>
#include <stdlib.h>
#include <string.h>

static const char USAGE[] =
    "usage: mpiexec -n RANKS wefft_solvers [ROW[=N]...] [FLAG...]\n"
    "  ROW=N             a row, on N^3 points or modes; by default all of these:\n"
    "                    modes=256 convolve=512 convolve-complex=512 cosine=256 batch=32\n"
    "                    nonlinear=256 gradient=256\n"
    "  --size N          for each row that has no size of its own\n"
    "  --type NAME       f64 (default) or f32\n"
    "  --platform NAME   host (default) or cuda\n"
    "  --repeats N       turns of each way (default 11)\n"
    "  -o OPTIONS        for all of Wefft's plans\n"
    "  --wisdom FILE     keep FFTW's measured plans there, for later runs on this machine\n"
    "  --no-fftw         leave FFTW-MPI out\n"
    "  --json            one JSON object for each row, in place of a table\n";

typedef enum {
    MODES,
    REAL_FACTOR,
    COMPLEX_FACTOR,
    COSINE,
    BATCH,
    NONLINEAR,
    GRADIENT,
    ROW_COUNT
} row_name;

static const char *const row_names[] = {"modes", "convolve",  "convolve-complex", "cosine",
                                        "batch", "nonlinear", "gradient",         NULL};
static const int default_sizes[ROW_COUNT] = {256, 512, 512, 256, 32, 256, 256};

enum { MOST_WAYS = 4, MOST_SIZE = 1 << 16, FIELDS = 8, SMALL_TRIPS = 20, SMALL_SIZE = 64 };

typedef struct {
    wefft_problem problem; /* its type, platform and options */
    int size, repeats;
    const char *wisdom;
    bool without_fftw, json;
} settings;

typedef struct {
    row_name name;
    int size, count;
    way ways[MOST_WAYS]; /* the first is the one that the row is about */
} row;

static void add_way(row *job, const char *name, method how, wefft_problem problem) {
    wefft_type complex_type = problem.type == WEFFT_F32 ? WEFFT_C64 : WEFFT_C128;
    job->ways[job->count++] =
        (way){.name = name,
              .how = how,
              .problem = problem,
              .has_term = job->name >= NONLINEAR,
              .factor_type = job->name == COMPLEX_FACTOR ? complex_type : problem.type};
}

static void add_cufft_ways(row *job, const char *name, const char *in_place_name,
                           wefft_problem problem) {
    for (int in_place = 0; in_place < 2 && problem.platform == WEFFT_CUDA; in_place++) {
        problem.in_place = in_place;
        add_way(job, in_place ? in_place_name : name, CUFFT, problem);
        job->ways[job->count - 1].peer.convolves =
            job->name == REAL_FACTOR || job->name == COMPLEX_FACTOR;
    }
}

static void add_term_ways(row *job, const settings *wanted, wefft_problem problem) {
    problem.norm = WEFFT_NORM_FORWARD;
    add_way(job, "wefft_apply", APPLY, problem);
    add_way(job, "separate steps", THREE_STEPS, problem);
    if (job->name == GRADIENT)
        return;
    add_cufft_ways(job, "cufft padded", "cufft padded, in place", problem);
    if (problem.platform == WEFFT_HOST && !wanted->without_fftw) {
        add_way(job, "fftw-mpi padded", FFTW_MPI, problem);
        problem.in_place = true;
        add_way(job, "fftw-mpi padded, in place", FFTW_MPI, problem);
    }
}

static void add_ways(row *job, const settings *wanted) {
    wefft_problem plain = wanted->problem;
    plain.ndim = 3;
    bool pads = job->name == MODES || job->name == NONLINEAR;
    for (int d = 0; d < 3; d++)
        plain.shape[d] = pads ? (3 * job->size + 1) / 2 : job->size;
    wefft_problem special = plain;
    special.modes[0] = special.modes[1] = special.modes[2] = pads ? job->size : 0;
    if (job->name >= NONLINEAR) {
        add_term_ways(job, wanted, special);
    } else if (job->name == MODES) {
        add_way(job, "modes on 3/2 the points", ROUND_TRIP, special);
        add_way(job, "all modes", ROUND_TRIP, plain);
        add_cufft_ways(job, "cufft padded", "cufft padded, in place", special);
    } else if (job->name == COSINE) {
        special.kind[0] = special.kind[1] = special.kind[2] = WEFFT_DCT2;
        add_way(job, "DCT-II", ROUND_TRIP, special);
        add_way(job, "real FFT", ROUND_TRIP, plain);
        if (plain.platform == WEFFT_HOST && !wanted->without_fftw) {
            add_way(job, "fftw-mpi DCT-II", FFTW_MPI, special);
            special.in_place = true;
            add_way(job, "fftw-mpi DCT-II, in place", FFTW_MPI, special);
        }
    } else if (job->name == BATCH) {
        special.batch = FIELDS;
        add_way(job, "a batch of 8", ROUND_TRIP, special);
        add_way(job, "8 calls", CALL_PER_FIELD, special);
    } else {
        add_way(job, "wefft_convolve", CONVOLVE, plain);
        add_way(job, "forward, multiply, backward", THREE_STEPS, plain);
        add_cufft_ways(job, "cufft and multiply", "cufft and multiply, in place", plain);
    }
}

static const char *remark_on(const way *self) {
    const wefft_plan *plan = self->field_plan ? self->field_plan : self->made.plan;
    plan = self->has_term ? self->term.plan : plan;
    return plan ? wefft_plan_options(plan) : self->peer.remark;
}

static void print_json_row(const row *job, const settings *wanted, double *seconds) {
    printf("{\"row\": \"%s\", \"size\": %d, \"type\": \"%s\", \"platform\": \"%s\", \"ranks\": %d, "
           "\"repeats\": %d, \"entries\": [",
           row_names[job->name], job->size, type_names[wanted->problem.type],
           platform_names[wanted->problem.platform], world_size(), wanted->repeats);
    for (int i = 0; i < job->count; i++, seconds += wanted->repeats) {
        const way *each = &job->ways[i];
        double middle = median(seconds, wanted->repeats);
        printf("%s{\"name\": \"%s\"", i ? ", " : "", each->name);
        print_text_member(stdout, "status", each->peer.status == ENTRY_READY ? "ok" : "missing");
        print_text_member(stdout, "remark", remark_on(each));
        if (each->peer.status == ENTRY_READY)
            printf(", \"error\": %.3e, \"median\": %.6e, \"least\": %.6e, \"most\": %.6e",
                   each->error, middle, seconds[0], seconds[wanted->repeats - 1]);
        putchar('}');
    }
    puts("]}");
}

static void print_row(const row *job, const settings *wanted, double *seconds) {
    printf("%s=%d %s, %s, ranks: %d, turns: %d\n  %-28s %10s %10s %8s %8s\n", row_names[job->name],
           job->size, type_names[wanted->problem.type], platform_names[wanted->problem.platform],
           world_size(), wanted->repeats, "", "median ms", "least ms", "/ first", "error");
    double first = median(seconds, wanted->repeats);
    for (int i = 0; i < job->count; i++, seconds += wanted->repeats) {
        const way *each = &job->ways[i];
        if (each->peer.status != ENTRY_READY) {
            printf("  %-28s missing: %s\n", each->name, each->peer.remark);
            continue;
        }
        double middle = median(seconds, wanted->repeats);
        printf("  %-28s %10.3f %10.3f %8.2f %8.1e  %s\n", each->name, 1e3 * middle,
               1e3 * seconds[0], middle / first, each->error, remark_on(each));
    }
    putchar('\n');
}

static wefft_status run_row(row_name name, int size, const settings *wanted) {
    row job = {.name = name, .size = size};
    add_ways(&job, wanted);
    wefft_status status = WEFFT_OK;
    for (int i = 0; i < job.count && !status; i++)
        status = way_create(&job.ways[i]);
    if (!status && job.ways[job.count - 1].how == FFTW_MPI)
        status = tend_fftw(wanted->wisdom, false);
    double *seconds = must_have(calloc((size_t)wanted->repeats * MOST_WAYS, sizeof *seconds));
    for (int repeat = 0; repeat < wanted->repeats && !status; repeat++)
        for (int i = 0; i < job.count; i++)
            seconds[i * wanted->repeats + repeat] =
                way_time(&job.ways[i], name == BATCH && size <= SMALL_SIZE ? SMALL_TRIPS : 1);
    if (!status && world_rank() == 0)
        (wanted->json ? print_json_row : print_row)(&job, wanted, seconds);
    (void)fflush(stdout);
    free(seconds);
    for (int i = 0; i < job.count; i++)
        way_destroy(&job.ways[i]);
    return_arrays();
    return status;
}

static wefft_status read_row(const char *word, const settings *wanted, int *name, int *size) {
    char text[64];
    int length = (int)strcspn(word, "=");
    (void)snprintf(text, sizeof text, "%.*s", length, word);
    if (read_name("row", text, row_names, name) != WEFFT_OK)
        return WEFFT_INVALID;
    *size = wanted->size ? wanted->size : default_sizes[*name];
    return word[length] ? read_count(text, word + length + 1, MOST_SIZE, size) : WEFFT_OK;
}

/* The later rows still run after one has failed. */
static wefft_status run_rows(const settings *wanted, int count, const char *const *words) {
    int name = 0, size = 0;
    for (int i = 0; i < count; i++)
        if (read_row(words[i], wanted, &name, &size) != WEFFT_OK)
            return WEFFT_INVALID;
    if (tend_fftw(wanted->wisdom, true) != WEFFT_OK)
        return WEFFT_INVALID;
    wefft_status last_failure = WEFFT_OK;
    for (int i = 0; i < count; i++) {
        read_row(words[i], wanted, &name, &size);
        wefft_status status = run_row((row_name)name, size, wanted);
        if (status && world_rank() == 0)
            (void)fprintf(wanted->json ? stderr : stdout, "%s=%d failed: %s\n\n", row_names[name],
                          size, failure_message());
        last_failure = status ? status : last_failure;
    }
    return last_failure;
}

static wefft_status read_setting(int letter, const char *value, settings *wanted) {
    wefft_problem *problem = &wanted->problem;
    int index = 0;
    wefft_status status = WEFFT_OK;
    if (letter == 's') {
        status = read_count("--size", value, MOST_SIZE, &wanted->size);
    } else if (letter == 'r') {
        status = read_count("--repeats", value, 1000000, &wanted->repeats);
    } else if (letter == 't') {
        status = read_name("type", value, (const char *[]){"f64", "f32", NULL}, &index);
        problem->type = index ? WEFFT_F32 : WEFFT_F64;
    } else if (letter == 'p') {
        status = read_name("platform", value, platform_names, &index);
        problem->platform = (wefft_platform)index;
    } else if (letter == 'o' && problem->options) {
        status = FAIL(WEFFT_INVALID, "give -o once, with all its words in quotes");
    } else if (letter == 'o') {
        problem->options = value;
    } else if (letter == 'w') {
        wanted->wisdom = value;
    } else if (letter == 'n') {
        wanted->without_fftw = true;
    } else if (letter == 'j') {
        wanted->json = true;
    } else {
        status = FAIL(WEFFT_INVALID, "--help lists the flags");
    }
    return status;
}

static wefft_status run_solvers(int argc, char **argv) {
    static const struct option flags[] = {{"size", required_argument, NULL, 's'},
                                          {"type", required_argument, NULL, 't'},
                                          {"platform", required_argument, NULL, 'p'},
                                          {"repeats", required_argument, NULL, 'r'},
                                          {"wisdom", required_argument, NULL, 'w'},
                                          {"no-fftw", no_argument, NULL, 'n'},
                                          {"json", no_argument, NULL, 'j'},
                                          {"help", no_argument, NULL, 'h'},
                                          {0}};
    settings wanted = {.repeats = 11};
    for (int letter; (letter = getopt_long(argc, argv, "o:h", flags, NULL)) != -1;) {
        if (letter == 'h' && world_rank() == 0)
            (void)fputs(USAGE, stdout);
        if (letter == 'h')
            return WEFFT_OK;
        if (read_setting(letter, optarg, &wanted) != WEFFT_OK)
            return WEFFT_INVALID;
    }
    return optind < argc ? run_rows(&wanted, argc - optind, (const char *const *)argv + optind)
                         : run_rows(&wanted, ROW_COUNT, row_names);
}

int main(int argc, char **argv) {
    return run_with_peers(run_solvers, argc, argv);
}
