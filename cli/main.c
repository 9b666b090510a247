/* The wefft command: picks a subcommand, and turns its status into a message and an exit code. */
#include "commands.h"
#include "failure.h"

#include <errno.h>
#include <signal.h>
#include <stdlib.h>
#include <string.h>
#include <strings.h>

static wefft_status run_plan(request *asked) {
    wefft_status status = read_problem_shape(asked);
    if (!status && world_rank() == 0)
        status = from_library(wefft_print_schedule(&asked->problem, asked->ranks, stdout));
    return agree(status);
}

static const command commands[] = {
    {"bench", "SHAPE", "verify a transform, such as 256x256x256, then time it", 1,
     PROBLEM_FLAGS | FLAG_RUNS | FLAG_JSON, run_bench},
    {"fft", "IN.npy OUT.npy", "transform a NumPy file", 2,
     (PROBLEM_FLAGS & ~FLAG_BATCH) | FLAG_BACKWARD | FLAG_SHAPE, run_fft},
    {"plan", "SHAPE", "show the steps, messages and memory for any number of ranks", 1,
     PROBLEM_FLAGS | FLAG_RANKS, run_plan},
    {"tune", "SHAPE", "rank the ways to run a transform, and keep the best in wefft.wisdom", 1,
     PROBLEM_FLAGS, run_tune},
    {"info", "", "show the version, GPUs and engines, and check the transports", 0, 0, run_info},
};

enum { COMMAND_COUNT = sizeof commands / sizeof *commands };

static const command *find_command(const char *name) {
    for (int i = 0; i < COMMAND_COUNT; i++)
        if (strcasecmp(name, commands[i].name) == 0)
            return &commands[i];
    return NULL;
}

static bool has_word(int argc, char **argv, const char *word) {
    for (int i = 1; i < argc && strcmp(argv[i], "--") != 0; i++)
        if (strcmp(argv[i], word) == 0)
            return true;
    return false;
}

static void print_overview(void) {
    printf("Distributed FFTs on CPUs and GPUs. Run alone, or under mpiexec.\n\n");
    for (int i = 0; i < COMMAND_COUNT; i++) {
        int width = printf("  wefft %s %s", commands[i].name, commands[i].operands);
        printf("%*s%s\n", 28 - width, "", commands[i].summary);
    }
    printf("\nwefft COMMAND --help lists a command's flags; wefft --version gives the version.\n");
}

static void print_help(const command *chosen) {
    printf("wefft %s %s\n  %s\n\n", chosen->name, chosen->operands, chosen->summary);
    print_flags(chosen->flags);
    if (chosen->flags & FLAG_OPTIONS) {
        printf("\nThe library's options:\n\n");
        wefft_print_options(stdout);
    }
}

/* Help and the version are given even where MPI cannot start. */
static bool answer_without_mpi(int argc, char **argv) {
    int name = argc > 1 && strcmp(argv[1], "help") == 0 ? 2 : 1;
    if (name == 2 || has_word(argc, argv, "--help") || has_word(argc, argv, "-h")) {
        const command *chosen = name < argc ? find_command(argv[name]) : NULL;
        if (chosen)
            print_help(chosen);
        else
            print_overview();
        return true;
    }
    if (!has_word(argc, argv, "--version"))
        return false;
    printf("wefft %s\n", wefft_version());
    return true;
}

static wefft_status run(int argc, char **argv) {
    request asked;
    const command *chosen = argc > 1 ? find_command(argv[1]) : NULL;
    wefft_status status;
    if (chosen)
        status = read_arguments(chosen, argc - 1, argv + 1, &asked);
    else if (argc > 1)
        status = FAIL(WEFFT_INVALID, "unknown command '%s'; see wefft --help", argv[1]);
    else
        status = FAIL(WEFFT_INVALID, "name a command; see wefft --help");
    status = agree(status);
    if (!status)
        status = chosen->run(&asked);
    if (!status && (fflush(stdout) != 0 || ferror(stdout)))
        status = FAIL(WEFFT_FAILED, "cannot write to standard output: %s", strerror(errno));
    return agree(status);
}

int main(int argc, char **argv) {
    if (answer_without_mpi(argc, argv))
        return 0;
    signal(SIGXFSZ, SIG_IGN); /* a limit on file sizes then gives an error */
    int thread_level;
    MPI_Init_thread(&argc, &argv, MPI_THREAD_FUNNELED, &thread_level);
    wefft_status status = run(argc, argv);
    if (status && world_rank() == 0)
        fprintf(stderr, "wefft: %s\n", failure_message());
    /* A launcher ends the job at the first failed exit, which must come after the message. */
    MPI_Barrier(MPI_COMM_WORLD);
    MPI_Finalize();
    return (int)status;
}
