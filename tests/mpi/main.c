/* wefft_suite: runs the tests named on the command line, on one platform and with given options. */
#include "groups.h"

#include <getopt.h>
#include <stdlib.h>
#include <string.h>

enum { EXIT_USAGE = 2, EXIT_SKIPPED = 77 };

static const struct {
    const char *name;
    const test *tests;
} groups[] = {
    {"random", random_tests},
    {"shapes", shape_tests},
    {"huge", huge_tests},
    {"lengths", length_tests},
    {"split_lines", split_line_tests},
    {"kernel_forms", kernel_form_tests},
    {"accuracy", accuracy_tests},
    {"same_bits", same_bits_tests},
    {"batches", batch_tests},
    {"products", product_tests},
    {"operators", operator_tests},
    {"halos", halo_tests},
    {"files", file_tests},
    {"costs", cost_tests},
    {"queries", query_tests},
    {"solver_tuning", solver_tuning_tests},
    {"transports", transport_tests},
    {"nodes", node_tests},
    {"overlap", overlap_tests},
    {"gpu_libraries", gpu_library_tests},
    {"memory", memory_tests},
    {"workspace", workspace_tests},
    {"low_memory", low_memory_tests},
    {"library_buffers", library_buffer_tests},
    {"given_workspace", given_workspace_tests},
    {"communicators", communicator_tests},
    {"lifetime", lifetime_tests},
    {"threads", thread_tests},
    {"flights", flight_tests},
    {"streams", stream_tests},
    {"bad_problems", bad_problem_tests},
    {"bad_runs", bad_run_tests},
    {"options", option_tests},
    {"tuning", tuning_tests},
    {"wisdom", wisdom_tests},
    {"mpi_calls", mpi_call_tests},
    {"report", report_tests},
};

static void print_usage(void) {
    note("usage: mpiexec -n RANKS wefft_suite GROUP[.TEST]... [--platform host|cuda] [-o OPTIONS]\n"
         "           [--seed FIRST] [--count PROBLEMS] [--all-ranks] [--every N] [--verbose]");
    for (int i = 0; i < LENGTH(groups); i++)
        for (const test *each = groups[i].tests; each->name; each++)
            note("  %s.%s", groups[i].name, each->name);
}

static bool read_count(const char *word, int *count) {
    char *end = NULL;
    long value = strtol(word, &end, 10);
    *count = (int)value;
    return *end == '\0' && value > 0 && value == *count;
}

static bool read_flag(int flag, const char *value) {
    char *end = NULL;
    switch (flag) {
    case 'p':
        settings.platform = strcmp(value, "cuda") == 0 ? WEFFT_CUDA : WEFFT_HOST;
        return settings.platform == WEFFT_CUDA || strcmp(value, "host") == 0;
    case 'o':
        settings.options = value;
        return true;
    case 's':
        settings.seed = strtoull(value, &end, 10);
        return *end == '\0';
    case 'c':
        return read_count(value, &settings.count);
    case 'e':
        return read_count(value, &settings.every);
    case 'a':
        settings.uses_all_ranks = true;
        return true;
    case 'v':
        settings.verbose = true;
        return true;
    default:
        return false;
    }
}

static bool read_flags(int argc, char **argv) {
    static const struct option flags[] = {{"platform", required_argument, NULL, 'p'},
                                          {"seed", required_argument, NULL, 's'},
                                          {"count", required_argument, NULL, 'c'},
                                          {"every", required_argument, NULL, 'e'},
                                          {"all-ranks", no_argument, NULL, 'a'},
                                          {"verbose", no_argument, NULL, 'v'},
                                          {0}};
    opterr = rank_in(MPI_COMM_WORLD) == 0;
    for (int flag; (flag = getopt_long(argc, argv, "o:", flags, NULL)) != -1;)
        if (!read_flag(flag, optarg))
            return false;
    return optind < argc;
}

typedef struct {
    int passed, failed, skipped;
} score;

/* Returns whether any test has that name. */
static bool run_named(const char *name, score *total) {
    bool found = false;
    for (int i = 0; i < LENGTH(groups); i++)
        for (const test *each = groups[i].tests; each->name; each++) {
            text full = formatted("%s.%s", groups[i].name, each->name);
            if (strcmp(name, groups[i].name) != 0 && strcmp(name, full.characters) != 0)
                continue;
            bool skipped = false;
            if (run_test(groups[i].name, each, &skipped))
                total->failed++;
            else
                ++*(skipped ? &total->skipped : &total->passed);
            found = true;
        }
    return found;
}

static int run_all(int count, char **names) {
    int supported = try_options("") != WEFFT_UNSUPPORTED;
    if (!supported)
        note("skipped: %s", wefft_error_message());
    MPI_Allreduce(MPI_IN_PLACE, &supported, 1, MPI_INT, MPI_LAND, MPI_COMM_WORLD);
    const char *required = getenv("WEFFT_REQUIRE_GPU");
    if (!supported && settings.platform == WEFFT_CUDA && required && strcmp(required, "1") == 0) {
        note("FAILED: WEFFT_REQUIRE_GPU=1 forbids that");
        return EXIT_FAILURE;
    }
    /* A transport or an engine may be missing where the platform is not. */
    if (supported && *settings.options &&
        try_options_on(MPI_COMM_WORLD, settings.options) == WEFFT_UNSUPPORTED) {
        note("skipped: %s", wefft_error_message());
        return EXIT_SKIPPED;
    }
    leave_out_missing_transports();
    score total = {0};
    for (int i = 0; supported && i < count; i++)
        if (!run_named(names[i], &total)) {
            print_usage();
            return EXIT_USAGE;
        }
    if (total.failed)
        return EXIT_FAILURE;
    return total.passed ? EXIT_SUCCESS : EXIT_SKIPPED;
}

int main(int argc, char **argv) {
    int level = MPI_THREAD_FUNNELED;
    for (int i = 1; i < argc; i++)
        if (strncmp(argv[i], "threads", strlen("threads")) == 0 && !strchr(argv[i], '='))
            level = MPI_THREAD_MULTIPLE;
    MPI_Init_thread(&argc, &argv, level, &level);
    harness_start();
    int code = EXIT_USAGE;
    if (read_flags(argc, argv))
        code = run_all(argc - optind, argv + optind);
    else
        print_usage();
    harness_stop();
    MPI_Finalize();
    return code;
}
