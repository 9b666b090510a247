/* wefft info: what this build offers, and on several ranks what comes of planning with each
 * transport. */
#include "commands.h"
#include "failure.h"

#include <stdlib.h>
#include <string.h>

enum { NAME_SIZE = 32 };

typedef struct {
    char name[NAME_SIZE]; /* empty at the end of the list */
    char platform[NAME_SIZE];
    bool is_available;
} transport;

/* The environment's options win over a program's, so the words go behind the user's own there. */
static wefft_status plan_transpose(MPI_Comm comm, const transport *wanted, const char *users_words,
                                   const char *words, wefft_plan **plan) {
    char *options = NULL;
    if (asprintf(&options, "%s effort=estimate %s", users_words, words) < 0)
        options = NULL;
    bool is_set = options && setenv("WEFFT_OPTIONS", options, 1) == 0;
    free(options);
    wefft_status status = agree(is_set ? WEFFT_OK : FAIL(WEFFT_NO_MEMORY, "out of memory"));
    wefft_problem problem = {.ndim = 2,
                             .shape = {world_size(), world_size()},
                             .type = WEFFT_C128,
                             .platform =
                                 strcmp(wanted->platform, "CUDA") == 0 ? WEFFT_CUDA : WEFFT_HOST};
    return status ? status : agree(from_library(wefft_plan_create(comm, &problem, plan)));
}

static void print_finding(const char *subject, const transport *checked, wefft_status status,
                          const char *outcome) {
    if (world_rank() != 0)
        return;
    printf("%s (%s): %s%.*s\n", subject, checked->platform, status ? "fails: " : "",
           (int)(status ? strlen(failure_message()) : strcspn(outcome, " ")),
           status ? failure_message() : outcome);
    fflush(stdout); /* the next library may end the job */
}

/* The plan is kept, so that the communicator remembers what its checks have found. */
static wefft_plan *check_default(const transport *first, const char *users_words) {
    wefft_plan *plan = NULL;
    wefft_status status = plan_transpose(MPI_COMM_WORLD, first, users_words, "", &plan);
    const char *chosen = plan ? strstr(wefft_plan_options(plan), "transport=") : NULL;
    print_finding("default", first, status, chosen ? chosen + strlen("transport=") : "");
    return plan;
}

static void check_transport(const transport *wanted, const char *users_words, MPI_Comm comm) {
    char words[2 * NAME_SIZE], subject[2 * NAME_SIZE];
    snprintf(words, sizeof words, "node_size=%d transport=%s", world_size(), wanted->name);
    snprintf(subject, sizeof subject, "transport %s", wanted->name);
    wefft_plan *plan = NULL;
    wefft_status status = plan_transpose(comm, wanted, users_words, words, &plan);
    wefft_plan_destroy(plan);
    print_finding(subject, wanted, status, "works");
}

/* Collective. The next in rank 0's report; *rest moves past its line. */
static transport next_transport(char **rest) {
    transport found = {0};
    for (char *line; !*found.name && (line = strsep(rest, "\n"));) {
        int length = 0;
        sscanf(line, "transport %31s (%31[^)]): available%n", found.name, found.platform, &length);
        found.is_available = length > 0;
    }
    MPI_Bcast(&found, sizeof found, MPI_BYTE, 0, MPI_COMM_WORLD);
    return found;
}

/* A platform's first transport is its direct one. That reaches only the ranks of a machine, so each
 * machine checks it by itself. */
static void check_transports(char *report, const char *users_words) {
    MPI_Comm machine = MPI_COMM_NULL;
    MPI_Comm_split_type(MPI_COMM_WORLD, MPI_COMM_TYPE_SHARED, 0, MPI_INFO_NULL, &machine);
    if (world_rank() == 0)
        printf("\nChecks on %d ranks:\n", world_size());
    wefft_plan *usual = NULL;
    transport last = {0}, last_checked = {0};
    for (transport each; each = next_transport(&report), *each.name; last = each) {
        if (!each.is_available)
            continue;
        if (strcmp(each.platform, last_checked.platform) != 0) {
            wefft_plan_destroy(usual);
            usual = check_default(&each, users_words);
        }
        bool is_direct = strcmp(each.platform, last.platform) != 0;
        check_transport(&each, users_words, is_direct ? machine : MPI_COMM_WORLD);
        last_checked = each;
    }
    wefft_plan_destroy(usual);
    MPI_Comm_free(&machine);
}

static wefft_status print_report(char **report) {
    size_t size = 0;
    FILE *file = open_memstream(report, &size);
    wefft_print_info(file);
    if (!file || fclose(file) != 0)
        return FAIL(WEFFT_NO_MEMORY, "out of memory");
    fputs(*report, stdout);
    return WEFFT_OK;
}

wefft_status run_info(request *asked) {
    (void)asked;
    const char *setting = getenv("WEFFT_OPTIONS");
    char *report = NULL, *users_words = strdup(setting ? setting : "");
    wefft_status status = users_words ? WEFFT_OK : FAIL(WEFFT_NO_MEMORY, "out of memory");
    if (!status && world_rank() == 0)
        status = print_report(&report);
    status = agree(status);
    if (!status && world_size() > 1)
        check_transports(report, users_words);
    free(report);
    free(users_words);
    return status;
}
