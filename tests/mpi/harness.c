/* What every test shares: the command line's settings, communicators, and reports of failure. */
#include "harness.h"

#include "../../src/core/backend_table.h"

#include <errno.h>
#include <inttypes.h>
#include <signal.h>
#include <stdarg.h>
#include <stdlib.h>
#include <string.h>
#include <unistd.h>

enum { REPORTS_PER_TEST = 12 };

test_settings settings = {.options = "", .count = 100, .every = 1};

static const int fatal_signals[] = {SIGSEGV, SIGBUS, SIGFPE, SIGILL, SIGABRT, SIGTERM};
static struct sigaction earlier_actions[NSIG];

static MPI_Comm *first_ranks; /* by rank count */
static int world_rank, world_size;
static _Atomic int failures;
static int cases_listed;
static bool test_skipped;
static text test_name;
static _Thread_local text case_report;

static void append_list(text *to, const char *format, va_list arguments) {
    size_t used = strlen(to->characters);
    (void)vsnprintf(to->characters + used, sizeof to->characters - used, format, arguments);
}

void append(text *to, const char *format, ...) {
    va_list arguments;
    va_start(arguments, format);
    append_list(to, format, arguments);
    va_end(arguments);
}

text formatted(const char *format, ...) {
    text result = {0};
    va_list arguments;
    va_start(arguments, format);
    append_list(&result, format, arguments);
    va_end(arguments);
    return result;
}

int rank_in(MPI_Comm comm) {
    int rank = 0;
    MPI_Comm_rank(comm, &rank);
    return rank;
}

int size_of(MPI_Comm comm) {
    int size = 0;
    MPI_Comm_size(comm, &size);
    return size;
}

void *allocate(size_t count, size_t size) {
    void *memory = calloc(count ? count : 1, size);
    if (!memory) {
        perror("the test's own memory");
        abort();
    }
    return memory;
}

/* A launcher ends a hung run with SIGTERM, so a hang names its case too. */
static void name_case_and_die(int number) {
    if (number != SIGTERM || world_rank == 0)
        (void)!write(STDERR_FILENO, case_report.characters, strlen(case_report.characters));
    sigaction(number, &earlier_actions[number], NULL);
    (void)raise(number);
}

/* A barrier that sleeps: ranks outnumber cores, and those that wait must leave them to the rest. */
static void meet(MPI_Comm comm) {
    MPI_Request request;
    MPI_Ibarrier(comm, &request);
    for (int done = 0, polls = 0; !done; polls++) {
        MPI_Test(&request, &done, MPI_STATUS_IGNORE);
        if (!done && polls > 20)
            usleep(polls < 200 ? 50 : 1000);
    }
}

void harness_start(void) {
    world_rank = rank_in(MPI_COMM_WORLD);
    world_size = size_of(MPI_COMM_WORLD);
    first_ranks = allocate((size_t)world_size + 1, sizeof(MPI_Comm));
    for (int ranks = 1; ranks <= world_size; ranks++)
        MPI_Comm_split(MPI_COMM_WORLD, world_rank < ranks ? 0 : MPI_UNDEFINED, world_rank,
                       &first_ranks[ranks]);
    struct sigaction action = {.sa_handler = name_case_and_die};
    for (int i = 0; i < LENGTH(fatal_signals); i++)
        sigaction(fatal_signals[i], &action, &earlier_actions[fatal_signals[i]]);
}

void harness_stop(void) {
    for (int ranks = world_rank + 1; ranks <= world_size; ranks++)
        MPI_Comm_free(&first_ranks[ranks]);
    free(first_ranks);
    case_report.characters[0] = '\0';
}

bool join_first_ranks(int ranks, MPI_Comm *comm) {
    if (ranks > world_size)
        note("  skipped a case that needs %d ranks", ranks);
    if (ranks > world_size || world_rank >= ranks)
        return false;
    *comm = first_ranks[ranks];
    meet(*comm);
    return true;
}

int run_test(const char *group, const test *chosen, bool *skipped) {
    test_name = (text){0};
    append(&test_name, "%s.%s", group, chosen->name);
    begin_case(settings.seed, "%s", chosen->name);
    failures = cases_listed = 0;
    test_skipped = false;
    double start = MPI_Wtime();
    chosen->run();
    meet(MPI_COMM_WORLD);
    int total = failures;
    MPI_Allreduce(MPI_IN_PLACE, &total, 1, MPI_INT, MPI_SUM, MPI_COMM_WORLD);
    *skipped = test_skipped;
    const char *verdict = test_skipped ? "skipped" : "ok";
    note("%-7s %s (%.1f s)", total ? "FAILED" : verdict, test_name.characters, MPI_Wtime() - start);
    return total;
}

void begin_case(uint64_t seed, const char *format, ...) {
    case_report = (text){0};
    append(&case_report, "  case:  ");
    va_list arguments;
    va_start(arguments, format);
    append_list(&case_report, format, arguments);
    va_end(arguments);
    append(&case_report, "\n  rerun: mpiexec -n %d %s %s --seed %" PRIu64 " --count 1", world_size,
           program_invocation_short_name, test_name.characters, seed);
    if (settings.uses_all_ranks)
        append(&case_report, " --all-ranks");
    if (settings.platform == WEFFT_CUDA)
        append(&case_report, " --platform cuda");
    if (settings.options[0])
        append(&case_report, " -o '%s'", settings.options);
    append(&case_report, "\n");
    if (settings.verbose && world_rank == 0)
        (void)fputs(case_report.characters, stderr);
}

bool expect(bool condition, const char *format, ...) {
    if (condition || ++failures > REPORTS_PER_TEST)
        return condition;
    text message = {0};
    va_list arguments;
    va_start(arguments, format);
    append_list(&message, format, arguments);
    va_end(arguments);
    (void)fprintf(stderr, "rank %d: %s\n%s", world_rank, message.characters,
                  case_report.characters);
    return false;
}

bool expect_ok(wefft_status status, const char *action) {
    return expect(status == WEFFT_OK, "%s gave status %d: %s", action, status,
                  status == WEFFT_OK ? "" : wefft_error_message());
}

void expect_refusal(MPI_Comm comm, wefft_status status, wefft_status wanted, const char *causes) {
    text mine = {0}, list = {0};
    append(&mine, "%s", status == WEFFT_OK ? "" : wefft_error_message());
    text first = mine;
    MPI_Bcast(first.characters, sizeof first.characters, MPI_CHAR, 0, comm);
    if (!expect(status == wanted, "status %d, not %d: %s", status, wanted, mine.characters))
        return;
    expect(strcmp(mine.characters, first.characters) == 0, "'%s' here, but '%s' on the first rank",
           mine.characters, first.characters);
    if (rank_in(comm) != 0)
        return;
    if (settings.verbose)
        note("  %s", mine.characters);
    append(&list, "%s", causes);
    for (char *rest = list.characters, *cause; (cause = strsep(&rest, "|"));)
        expect(strcasestr(mine.characters, cause), "'%s' does not name '%s'", mine.characters,
               cause);
}

void note(const char *format, ...) {
    if (world_rank != 0)
        return;
    text line = {0};
    va_list arguments;
    va_start(arguments, format);
    append_list(&line, format, arguments);
    va_end(arguments);
    puts(line.characters);
    (void)fflush(stdout);
}

void skip_test(const char *reason) {
    test_skipped = true;
    note("  %s", reason);
}

bool case_is_due(void) {
    return cases_listed++ % settings.every == 0;
}

text value_in(const char *words, const char *key) {
    text list = formatted(" %s", words), start = formatted(" %s=", key);
    const char *found = strcasestr(list.characters, start.characters);
    const char *value = found ? found + strlen(start.characters) : "";
    return formatted("%.*s", (int)strcspn(value, " ,"), value);
}

bool has_fixed_transport(void) {
    return value_in(settings.options, "transport").characters[0];
}

text merged_options(const char *weak, const char *strong) {
    text words = formatted("%s", weak ? weak : ""), result = {0};
    strong = strong ? strong : "";
    for (char *rest = words.characters, *word; (word = strsep(&rest, " "));)
        if (word[0] &&
            !strcasestr(strong, formatted("%.*s=", (int)strcspn(word, "="), word).characters))
            append(&result, "%s ", word);
    append(&result, "%s", strong);
    return result;
}

wefft_status create_plan(MPI_Comm comm, wefft_problem problem, wefft_plan **plan) {
    text options = merged_options(problem.options, settings.options);
    problem.options = options.characters;
    problem.platform = settings.platform;
    return wefft_plan_create(comm, &problem, plan);
}

const char *report_of(const wefft_plan *plan) {
    static char report[8192];
    FILE *file = fmemopen(report, sizeof report, "w");
    if (!file)
        abort();
    expect_ok(wefft_plan_report(plan, file), "reporting");
    (void)fclose(file);
    return report;
}

typedef const char *name_list[WF_TRANSPORT_COUNT + WF_ENGINE_COUNT];

static bool is_left_out[WF_TRANSPORT_COUNT];

/* Whether it needs more than the platform. */
static bool is_optional(int id) {
    const char *needs = wf_transport_row(id)->needs[settings.platform];
    return strcmp(needs, settings.platform == WEFFT_CUDA ? "CUDA" : "HOST") != 0;
}

static const char *const *list_transports(bool optional, name_list names) {
    int count = 0;
    for (int id = 0; id < WF_TRANSPORT_COUNT; id++) {
        const wf_backend_row *row = wf_transport_row(id);
        if (row->needs[settings.platform] && !is_left_out[id] && is_optional(id) == optional)
            names[count++] = row->name;
    }
    names[count] = NULL;
    return names;
}

/* An MPI may lack what one of them needs. Those that a plan takes by default are never left out. */
void leave_out_missing_transports(void) {
    int seen = 0;
    for (int id = 0; id < WF_TRANSPORT_COUNT && settings.platform == WEFFT_HOST; id++) {
        const wf_backend_row *row = wf_transport_row(id);
        if (!row->needs[WEFFT_HOST] || ++seen <= 2 || is_optional(id))
            continue;
        text option = formatted("transport=%s", row->name);
        is_left_out[id] = try_options_on(MPI_COMM_WORLD, option.characters) == WEFFT_UNSUPPORTED;
        if (is_left_out[id])
            note("skipped all cases with %s: %s", row->name, wefft_error_message());
    }
}

bool has_transport(const char *wanted) {
    for (const char *const *name = transport_names(); *name; name++)
        if (strcmp(*name, wanted) == 0)
            return true;
    return false;
}

const char *const *transport_names(void) {
    static _Thread_local name_list names;
    return list_transports(false, names);
}

const char *const *optional_transport_names(void) {
    static _Thread_local name_list names;
    return list_transports(true, names);
}

const char *const *engine_names(void) {
    static _Thread_local name_list names;
    int count = 0;
    for (int id = 0; id < WF_ENGINE_COUNT; id++)
        if (wf_engine_row(id)->needs[settings.platform])
            names[count++] = wf_engine_row(id)->name;
    names[count] = NULL;
    return names;
}

wefft_status try_options_on(MPI_Comm comm, const char *options) {
    wefft_plan *plan = NULL;
    wefft_problem problem = {.ndim = 2,
                             .shape = {4, 4},
                             .type = WEFFT_C128,
                             .kind = {WEFFT_NONE, WEFFT_NONE},
                             .platform = settings.platform,
                             .options = options};
    wefft_status status = wefft_plan_create(comm, &problem, &plan);
    wefft_plan_destroy(plan);
    return status;
}

wefft_status try_options(const char *options) {
    return try_options_on(MPI_COMM_SELF, options);
}
