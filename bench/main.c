/* wefft_compare: times Wefft beside its peers, for each shape and type on the command line. */
#include "race.h"
#include "ranks.h"
#include "report.h"
#include "spelling.h"

#include <getopt.h>
#include <stdlib.h>
#include <string.h>

static const char USAGE[] =
    "usage: mpiexec -n RANKS wefft_compare SHAPE... [FLAG...]\n"
    "  SHAPE               such as 256x256x256\n"
    "  --type LIST         of c128 (default), f64, c64, f32\n"
    "  --platform NAME     host (default) or cuda\n"
    "  --contenders LIST   of wefft, wefft-threads, fftw-mpi, fftw-threads, mkl, ducc0, cufft,\n"
    "                      copies, three-copies; by default all that suit the platform, but\n"
    "                      the last\n"
    "  --repeats N         timed round trips of each contender (default 11)\n"
    "  -o OPTIONS          also time Wefft with these options; may be given several times\n"
    "  --in-place          run Wefft in place\n"
    "  --boxes NAME        Wefft's: default, padded, swapped or natural\n"
    "  --wisdom FILE       keep FFTW's measured plans there, for later runs on this machine\n"
    "  --plan-limit N      let FFTW measure each plan for at most so many seconds\n"
    "  --json              one JSON object for each case, in place of a table\n";

enum { TYPE_COUNT = 4 };

static const char *const layout_names[] = {"default", "padded", "swapped", "natural", NULL};

typedef struct {
    race_rules rules;
    bool types[TYPE_COUNT], json, contenders_named;
    int platform; /* a wefft_platform */
    const char *wisdom;
    int plan_limit; /* seconds; 0: none */
} request;

static wefft_status read_types(char *list, bool *chosen) {
    memset(chosen, 0, TYPE_COUNT * sizeof *chosen);
    for (char *word; (word = strsep(&list, ","));) {
        wefft_type type = WEFFT_C128;
        if (read_type(word, &type) != WEFFT_OK)
            return WEFFT_INVALID;
        chosen[type] = true;
    }
    return WEFFT_OK;
}

static wefft_status read_contenders(char *list, bool *chosen) {
    const char *names[CONTENDER_COUNT + 1] = {0};
    for (int i = 0; i < CONTENDER_COUNT; i++)
        names[i] = contenders[i].name;
    for (char *word; (word = strsep(&list, ","));) {
        int row = 0;
        if (read_name("contender", word, names, &row) != WEFFT_OK)
            return WEFFT_INVALID;
        chosen[row] = true;
    }
    return WEFFT_OK;
}

static wefft_status read_flag(int flag, char *value, request *wanted) {
    race_rules *rules = &wanted->rules;
    switch (flag) {
    case 't':
        return read_types(value, wanted->types);
    case 'p':
        return read_name("platform", value, platform_names, &wanted->platform);
    case 'c':
        wanted->contenders_named = true;
        return read_contenders(value, rules->chosen);
    case 'r':
        return read_count("--repeats", value, 1000000, &rules->repeats);
    case 'o':
        if (rules->variant_count == MOST_VARIANTS)
            return FAIL(WEFFT_INVALID, "-o may be given at most %d times", MOST_VARIANTS);
        rules->variants[rules->variant_count++] = value;
        return WEFFT_OK;
    case 'i':
        rules->in_place = true;
        return WEFFT_OK;
    case 'b':
        return read_name("boxes", value, layout_names, &rules->layout);
    case 'w':
        wanted->wisdom = value;
        return WEFFT_OK;
    case 'l':
        return read_count("--plan-limit", value, 1000000, &wanted->plan_limit);
    case 'j':
        wanted->json = true;
        return WEFFT_OK;
    default:
        return FAIL(WEFFT_INVALID, "--help lists the flags");
    }
}

static wefft_status read_case(const char *shape, wefft_problem *problem) {
    if (read_shape(shape, &problem->ndim, problem->shape) != WEFFT_OK)
        return WEFFT_INVALID;
    return from_library(wefft_problem_output(problem, NULL, NULL));
}

/* A missing peer is only reported. Any failure, and a missing Wefft, fail the case. */
static wefft_status run_case(const request *wanted, const wefft_problem *problem) {
    static race results;
    run_race(&wanted->rules, problem, &results);
    if (world_rank() == 0)
        (wanted->json ? print_json : print_table)(&results);
    (void)fflush(stdout);
    wefft_status status = tend_fftw(wanted->wisdom, false);
    for (int i = 0; i < results.count; i++) {
        const entry *each = &results.entries[i];
        if (each->status == ENTRY_FAILED)
            return FAIL(WEFFT_FAILED, "%s: %s", results.names[i], each->remark);
        if (each->status == ENTRY_MISSING && each->maker == &wefft_contender)
            status = FAIL(WEFFT_UNSUPPORTED, "%s: %s", results.names[i], each->remark);
    }
    return status;
}

/* The later cases still run after one has failed. */
static wefft_status run_cases(request *wanted, int count, char **shapes) {
    static const wefft_type order[TYPE_COUNT] = {WEFFT_C128, WEFFT_F64, WEFFT_C64, WEFFT_F32};
    wefft_problem problem = {.norm = WEFFT_NORM_NONE, .platform = (wefft_platform)wanted->platform};
    for (int i = 0; i < count; i++)
        if (read_case(shapes[i], &problem) != WEFFT_OK)
            return WEFFT_INVALID;
    for (int i = 0; i < CONTENDER_COUNT && !wanted->contenders_named; i++)
        wanted->rules.chosen[i] = contenders[i].by_default[wanted->platform];
    if (tend_fftw(wanted->wisdom, true) != WEFFT_OK)
        return WEFFT_INVALID;
    if (wanted->plan_limit > 0)
        limit_fftw_planning(wanted->plan_limit);
    wefft_status last_failure = WEFFT_OK;
    for (int i = 0; i < TYPE_COUNT * count; i++) {
        problem.type = order[i % TYPE_COUNT];
        wefft_status status = read_case(shapes[i / TYPE_COUNT], &problem);
        if (status == WEFFT_OK && wanted->types[problem.type])
            status = run_case(wanted, &problem);
        if (status != WEFFT_OK)
            last_failure = status;
    }
    return last_failure;
}

static wefft_status run_command(int argc, char **argv) {
    static const struct option flags[] = {{"type", required_argument, NULL, 't'},
                                          {"platform", required_argument, NULL, 'p'},
                                          {"contenders", required_argument, NULL, 'c'},
                                          {"repeats", required_argument, NULL, 'r'},
                                          {"in-place", no_argument, NULL, 'i'},
                                          {"boxes", required_argument, NULL, 'b'},
                                          {"wisdom", required_argument, NULL, 'w'},
                                          {"plan-limit", required_argument, NULL, 'l'},
                                          {"json", no_argument, NULL, 'j'},
                                          {"help", no_argument, NULL, 'h'},
                                          {0}};
    request wanted = {.rules.repeats = 11, .types[WEFFT_C128] = true};
    int flag = 0;
    while ((flag = getopt_long(argc, argv, "o:h", flags, NULL)) != -1 && flag != 'h')
        if (read_flag(flag, optarg, &wanted) != WEFFT_OK)
            return WEFFT_INVALID;
    if (flag != 'h' && optind < argc)
        return run_cases(&wanted, argc - optind, argv + optind);
    if (world_rank() == 0)
        (void)fputs(USAGE, flag == 'h' ? stdout : stderr);
    return flag == 'h' ? WEFFT_OK : FAIL(WEFFT_INVALID, "no shape was given");
}

int main(int argc, char **argv) {
    return run_with_peers(run_command, argc, argv);
}
