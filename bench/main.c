/* wefft_compare: times Wefft beside its peers, on the shapes of the command line or on random
 * draws. */
#include "boxes.h"
#include "draws.h"
#include "ranks.h"
#include "report.h"
#include "spelling.h"
#include "summary.h"

#include <errno.h>
#include <getopt.h>
#include <limits.h>
#include <stdlib.h>
#include <string.h>

static const char USAGE[] =
    "usage: mpiexec -n RANKS wefft_compare SHAPE... [FLAG...]\n"
    "       mpiexec -n RANKS wefft_compare --seed N [FLAG...]\n"
    "  SHAPE               such as 256x256x256\n"
    "  --type LIST         of the shapes: any of c128 (default), f64, c64, f32\n"
    "  --in-place          run the shapes in place\n"
    "  --summary           report the shapes as if they were draws\n"
    "  --seed N            time random draws\n"
    "  --draws A-B         their numbers (default 1-30)\n"
    "  --sizes A-B         they have from 2^A to 2^B elements\n"
    "  --fields A-B        in each problem (default 1)\n"
    "  --platform NAME     host (default) or cuda\n"
    "  --contenders LIST   of wefft, wefft-threads, fftw-mpi, fftw-natural, fftw-threads, mkl,\n"
    "                      mkl-cluster, ducc0, cufft, copies, three-copies, layer, layer-natural\n"
    "  -o OPTIONS          also time Wefft with these options; may be given several times\n"
    "  --boxes LIST        also time Wefft on these: padded, swapped, natural, fortran, ghosts,\n"
    "                      bricks\n"
    "  --repeats N         timed turns of each contender (default 11)\n"
    "  --budget N          stop a case after N milliseconds of turns, but not before the third\n"
    "  --until STAGE       stop when a case is listed, planned, verified or timed (default)\n"
    "  --wisdom FILE       keep FFTW's measured plans there, for later runs on this machine\n"
    "  --plan-limit N      let FFTW measure each plan for at most so many seconds\n"
    "  --json              print one JSON object for each case, and no text\n"
    "  --record FILE       append those objects to a file\n";

enum { TYPE_COUNT = 4, MOST_COUNT = 1000000, MOST_SIZE = 40 };

static const char *const end_names[] = {"listed", "planned", "verified", "timed", NULL};

static const range ONE_CORE_SIZES = {10, 22}, NODE_SIZES = {15, 27}, GPU_SIZES = {18, 29};

typedef struct {
    race_rules rules;
    draw_rules law; /* without a seed, the cases are the shapes */
    range draws;
    char **shapes;
    int shape_count;
    bool types[TYPE_COUNT], in_place, json, contenders_named;
    int platform; /* a wefft_platform */
    const char *wisdom, *record;
    int plan_limit; /* seconds; 0: none */
} request;

/* The cases that have run. */
typedef struct {
    race last;
    summary brief;
    FILE *record;
    wefft_status last_failure;
} progress;

/* One number is a range too. */
static wefft_status read_range(const char *what, char *text, int most, range *read) {
    const char *first = strsep(&text, "-");
    if (read_count(what, first, most, &read->least) != WEFFT_OK ||
        read_count(what, text ? text : first, most, &read->most) != WEFFT_OK)
        return WEFFT_INVALID;
    if (read->least > read->most)
        return FAIL(WEFFT_INVALID, "%s takes the smaller number first", what);
    return WEFFT_OK;
}

static wefft_status read_names(const char *what, char *list, const char *const *names,
                               bool *chosen) {
    for (char *word; (word = strsep(&list, ","));) {
        int row = 0;
        if (read_name(what, word, names, &row) != WEFFT_OK)
            return WEFFT_INVALID;
        chosen[row] = true;
    }
    return WEFFT_OK;
}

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
    return read_names("contender", list, names, chosen);
}

/* The flags that say which problems run. */
static wefft_status read_case_flag(int flag, char *value, request *wanted) {
    switch (flag) {
    case 't':
        return read_types(value, wanted->types);
    case 'i':
        wanted->in_place = true;
        return WEFFT_OK;
    case 'p':
        return read_name("platform", value, platform_names, &wanted->platform);
    case 's':
        wanted->rules.same_place = true;
        return read_count("--seed", value, INT_MAX, &wanted->law.seed);
    case 'd':
        return read_range("--draws", value, MOST_COUNT, &wanted->draws);
    case 'z':
        return read_range("--sizes", value, MOST_SIZE, &wanted->law.sizes);
    case 'f':
        return read_range("--fields", value, MOST_COUNT, &wanted->law.fields);
    default:
        return FAIL(WEFFT_INVALID, "--help lists the flags");
    }
}

static wefft_status read_flag(int flag, char *value, request *wanted) {
    race_rules *rules = &wanted->rules;
    switch (flag) {
    case 'c':
        wanted->contenders_named = true;
        return read_contenders(value, rules->chosen);
    case 'r':
        return read_count("--repeats", value, MOST_COUNT, &rules->repeats);
    case 'B':
        return read_count("--budget", value, INT_MAX, &rules->milliseconds);
    case 'u':
        return read_name("stage", value, end_names, &rules->until);
    case 'o':
        if (rules->variant_count == MOST_VARIANTS)
            return FAIL(WEFFT_INVALID, "-o may be given at most %d times", MOST_VARIANTS);
        rules->variants[rules->variant_count++] = value;
        return WEFFT_OK;
    case 'S':
        rules->same_place = true;
        return WEFFT_OK;
    case 'b':
        return read_names("boxes", value, layout_names, rules->layouts);
    case 'w':
        wanted->wisdom = value;
        return WEFFT_OK;
    case 'l':
        return read_count("--plan-limit", value, MOST_COUNT, &wanted->plan_limit);
    case 'j':
        wanted->json = true;
        return WEFFT_OK;
    case 'R':
        wanted->record = value;
        return WEFFT_OK;
    default:
        return read_case_flag(flag, value, wanted);
    }
}

static wefft_status read_case(const char *shape, wefft_problem *problem) {
    if (read_shape(shape, &problem->ndim, problem->shape) != WEFFT_OK)
        return WEFFT_INVALID;
    return from_library(wefft_problem_output(problem, NULL, NULL));
}

static wefft_status report(const request *wanted, progress *done) {
    if (wanted->json)
        print_json(stdout, &done->last);
    else if (wanted->rules.same_place)
        add_to_summary(&done->brief, &done->last);
    else
        print_table(&done->last);
    (void)fflush(stdout);
    if (done->record)
        print_json(done->record, &done->last);
    if (done->record && fflush(done->record) != 0)
        return FAIL(WEFFT_FAILED, "writing %s: %s", wanted->record, strerror(errno));
    return WEFFT_OK;
}

/* A missing peer is only reported. Any failure, and a missing Wefft, fail the case. */
static wefft_status judge(const race *results, wefft_status status) {
    for (int i = 0; i < results->count; i++) {
        const entry *each = &results->entries[i];
        if (each->status == ENTRY_FAILED)
            return FAIL(WEFFT_FAILED, "%s: %s: %s", case_label(results).text,
                        entry_label(results, i).text, each->remark);
        if (each->status == ENTRY_MISSING && each->maker == &wefft_contender)
            status = FAIL(WEFFT_UNSUPPORTED, "%s: %s", results->names[i], each->remark);
    }
    return status;
}

/* The later cases still run after one has failed. */
static void run_case(const request *wanted, const wefft_problem *problem, progress *done) {
    run_race(&wanted->rules, problem, &done->last);
    wefft_status status = agree(world_rank() == 0 ? report(wanted, done) : WEFFT_OK);
    if (status == WEFFT_OK)
        status = tend_fftw(wanted->wisdom, false);
    status = judge(&done->last, status);
    if (status != WEFFT_OK)
        done->last_failure = status;
}

static wefft_problem blank_problem(const request *wanted) {
    return (wefft_problem){.norm = WEFFT_NORM_NONE,
                           .platform = (wefft_platform)wanted->platform,
                           .in_place = wanted->in_place};
}

static void run_shapes(const request *wanted, progress *done) {
    static const wefft_type order[TYPE_COUNT] = {WEFFT_C128, WEFFT_F64, WEFFT_C64, WEFFT_F32};
    for (int i = 0; i < TYPE_COUNT * wanted->shape_count; i++) {
        wefft_problem problem = blank_problem(wanted);
        problem.type = order[i % TYPE_COUNT];
        if (!wanted->types[problem.type] ||
            read_case(wanted->shapes[i / TYPE_COUNT], &problem) != WEFFT_OK)
            continue;
        for (problem.batch = wanted->law.fields.least; problem.batch <= wanted->law.fields.most;
             problem.batch++)
            run_case(wanted, &problem, done);
    }
}

static void run_draws(const request *wanted, progress *done) {
    done->last.seed = wanted->law.seed;
    for (int draw = wanted->draws.least; draw <= wanted->draws.most; draw++) {
        wefft_problem problem = blank_problem(wanted);
        draw_problem(&wanted->law, draw, &problem);
        done->last.draw = draw;
        run_case(wanted, &problem, done);
    }
}

/* A summary has only the peer that plans quickly. */
static bool runs_by_default(const request *wanted, const contender_row *row) {
    if (!row->by_default[wanted->platform] || !wanted->rules.same_place)
        return row->by_default[wanted->platform];
    return row->maker == &wefft_contender || row->maker == &mkl_contender ||
           strcmp(row->name, "cufft") == 0 || row->maker == &wefft_threads_contender;
}

static wefft_status complete_request(request *wanted) {
    for (int i = 0; i < wanted->shape_count; i++) {
        wefft_problem problem = blank_problem(wanted);
        problem.type = WEFFT_C128;
        if (read_case(wanted->shapes[i], &problem) != WEFFT_OK)
            return WEFFT_INVALID;
    }
    for (int i = 0; i < CONTENDER_COUNT && !wanted->contenders_named; i++)
        wanted->rules.chosen[i] = runs_by_default(wanted, &contenders[i]);
    if (!wanted->law.sizes.least)
        wanted->law.sizes = wanted->platform == WEFFT_CUDA ? GPU_SIZES
                            : world_size() > 1             ? NODE_SIZES
                                                           : ONE_CORE_SIZES;
    return WEFFT_OK;
}

static wefft_status run_cases(request *wanted) {
    static progress done;
    if (complete_request(wanted) != WEFFT_OK || tend_fftw(wanted->wisdom, true) != WEFFT_OK)
        return WEFFT_INVALID;
    if (wanted->plan_limit > 0)
        limit_fftw_planning(wanted->plan_limit);
    wefft_status status = WEFFT_OK;
    if (wanted->record && world_rank() == 0 && !(done.record = fopen(wanted->record, "a")))
        status = FAIL(WEFFT_INVALID, "opening %s: %s", wanted->record, strerror(errno));
    if (agree(status) != WEFFT_OK)
        return WEFFT_INVALID;
    (wanted->law.seed ? run_draws : run_shapes)(wanted, &done);
    if (done.brief.count > 0)
        close_summary(&done.brief, &done.last);
    if (done.record)
        (void)fclose(done.record);
    return done.last_failure;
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
                                          {"record", required_argument, NULL, 'R'},
                                          {"summary", no_argument, NULL, 'S'},
                                          {"seed", required_argument, NULL, 's'},
                                          {"draws", required_argument, NULL, 'd'},
                                          {"sizes", required_argument, NULL, 'z'},
                                          {"fields", required_argument, NULL, 'f'},
                                          {"budget", required_argument, NULL, 'B'},
                                          {"until", required_argument, NULL, 'u'},
                                          {"help", no_argument, NULL, 'h'},
                                          {0}};
    request wanted = {.rules = {.repeats = 11, .until = UNTIL_TIMED},
                      .law.fields = {1, 1},
                      .draws = {1, 30},
                      .types[WEFFT_C128] = true};
    int flag = 0;
    while ((flag = getopt_long(argc, argv, "o:h", flags, NULL)) != -1 && flag != 'h')
        if (read_flag(flag, optarg, &wanted) != WEFFT_OK)
            return WEFFT_INVALID;
    wanted.shapes = argv + optind;
    wanted.shape_count = argc - optind;
    if (flag != 'h' && (wanted.shape_count > 0) != (wanted.law.seed > 0))
        return run_cases(&wanted);
    if (world_rank() == 0)
        (void)fputs(USAGE, flag == 'h' ? stdout : stderr);
    return flag == 'h' ? WEFFT_OK : FAIL(WEFFT_INVALID, "give either shapes or a seed");
}

int main(int argc, char **argv) {
    return run_with_peers(run_command, argc, argv);
}
