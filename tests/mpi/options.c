/* Each option has its effect, whether it comes from the program or from WEFFT_OPTIONS. */
#include "groups.h"
#include "process.h"
#include "trial.h"

#include <stdlib.h>
#include <string.h>

/* What one plan for a 32^3 complex array on four ranks was seen to do. */
typedef struct {
    text options, log;
    wefft_box boxes[2];
    size_t workspace;
    int64_t messages, bytes_sent, largest_message; /* of data, by this rank, in a round trip */
    uint64_t digest;
} sighting;

enum { RANKS = 4, LOCAL_BYTES = 32 * 32 * 32 * 16 / RANKS, LARGEST_SIGNAL = 256 };

static sighting *watching;

/* Through MPI's profiling interface, this takes the library's calls. */
int MPI_Isend(const void *buf, int count, MPI_Datatype datatype, int dest, int tag, MPI_Comm comm,
              MPI_Request *request) {
    int size = 0;
    PMPI_Type_size(datatype, &size);
    int64_t bytes = (int64_t)count * size;
    if (watching && bytes > LARGEST_SIGNAL) {
        watching->messages++;
        watching->bytes_sent += bytes;
        if (bytes > watching->largest_message)
            watching->largest_message = bytes;
    }
    return PMPI_Isend(buf, count, datatype, dest, tag, comm, request);
}

static wefft_problem cube_with(const char *options) {
    return (wefft_problem){.ndim = 3,
                           .shape = {32, 32, 32},
                           .type = WEFFT_C128,
                           .platform = settings.platform,
                           .options = options};
}

/* Keeps what planning writes to standard error. */
static wefft_status plan_with(MPI_Comm comm, const char *program, const char *environment,
                              wefft_plan **plan, text *log) {
    wefft_problem problem = cube_with(program);
    log_capture capture = begin_capture();
    setenv("WEFFT_OPTIONS", environment, 1);
    wefft_status status = wefft_plan_create(comm, &problem, plan);
    unsetenv("WEFFT_OPTIONS");
    end_capture(capture, log->characters, sizeof log->characters);
    return status;
}

static sighting watch(MPI_Comm comm, const char *program, const char *environment) {
    sighting seen = {0};
    wefft_plan *plan = NULL;
    begin_case(0, "options '%s', WEFFT_OPTIONS '%s'", program, environment);
    if (!expect_ok(plan_with(comm, program, environment, &plan, &seen.log), "planning"))
        return seen;
    append(&seen.options, "%s", wefft_plan_options(plan));
    seen.boxes[WEFFT_IN] = wefft_plan_box(plan, WEFFT_IN);
    seen.boxes[WEFFT_OUT] = wefft_plan_box(plan, WEFFT_OUT);
    seen.workspace = wefft_plan_workspace_bytes(plan);
    watching = &seen;
    outcome found = check_plan(comm, plan, &(trial){.problem = cube_with(program)});
    watching = NULL;
    seen.digest = found.results[WEFFT_FORWARD].digest;
    wefft_plan_destroy(plan);
    begin_case(0, "options '%s', WEFFT_OPTIONS '%s', which gave '%s'", program, environment,
               seen.options.characters);
    return seen;
}

static void expect_same_plan(const sighting *one, const sighting *other) {
    expect(strcmp(one->options.characters, other->options.characters) == 0 &&
               memcmp(one->boxes, other->boxes, sizeof one->boxes) == 0 &&
               one->workspace == other->workspace && one->messages == other->messages &&
               one->bytes_sent == other->bytes_sent && one->digest == other->digest,
           "the plan differs from the one with '%s'", one->options.characters);
}

/* The environment's words must act as the program's do, and win over `overridden`. */
static sighting watch_both_ways(MPI_Comm comm, const char *words, const char *overridden) {
    sighting from_environment = watch(comm, overridden, words),
             from_program = watch(comm, words, "");
    expect_same_plan(&from_environment, &from_program);
    return from_program;
}

static void grid_and_slab(void) {
    MPI_Comm comm;
    if (!join_first_ranks(RANKS, &comm))
        return;
    static const struct {
        const char *words;
        int64_t in[3], out[3];
    } splits[] = {{"", {8, 32, 32}, {32, 8, 32}},
                  {"grid=2x2", {16, 16, 32}, {32, 16, 16}},
                  {"grid=1x4", {32, 8, 32}, {32, 32, 8}},
                  {"slab=off", {16, 16, 32}, {32, 16, 16}}};
    for (int i = 0; i < LENGTH(splits); i++) {
        sighting seen = watch(comm, splits[i].words, "");
        expect(memcmp(seen.boxes[WEFFT_IN].count, splits[i].in, sizeof splits[i].in) == 0 &&
                   memcmp(seen.boxes[WEFFT_OUT].count, splits[i].out, sizeof splits[i].out) == 0,
               "the boxes do not follow the option");
    }
}

/* Of a rank's array, a quarter goes to each rank, in each direction, perhaps with some padding. */
static void expect_messages_to(const sighting *seen, int64_t peers) {
    int64_t data = 2 * peers * LOCAL_BYTES / RANKS;
    expect(seen->bytes_sent >= data && seen->bytes_sent <= data + data / 10,
           "%lld bytes went as messages, for %lld of data", (long long)seen->bytes_sent,
           (long long)data);
}

static void transport_and_node_size(void) {
    MPI_Comm comm;
    if (!join_first_ranks(RANKS, &comm))
        return;
    text direct = formatted("transport=%s", transport_names()[0]);
    text removed = formatted("transport=-%s", transport_names()[0]);
    sighting seen = watch_both_ways(comm, direct.characters, "transport=mpi");
    expect_messages_to(&seen, 0);
    seen = watch_both_ways(comm, "transport=mpi", direct.characters);
    expect_messages_to(&seen, 3);
    seen = watch_both_ways(comm, removed.characters, "");
    expect_messages_to(&seen, 3);
    seen = watch_both_ways(comm, "node_size=2", "node_size=1");
    expect_messages_to(&seen, 2);
}

static void chunks_and_message_limit(void) {
    MPI_Comm comm;
    if (!join_first_ranks(RANKS, &comm))
        return;
    sighting seen = watch_both_ways(comm, "transport=mpi chunks=1", "chunks=2");
    expect(seen.messages == 6, "%lld messages, not one each way to each peer",
           (long long)seen.messages);
    seen = watch_both_ways(comm, "transport=mpi chunks=4", "chunks=1");
    expect(seen.messages == 24, "%lld messages, not four times as many", (long long)seen.messages);
    seen = watch_both_ways(comm, "transport=mpi chunks=1 message_limit=5000", "message_limit=9000");
    expect(seen.largest_message <= 5000, "a message has %lld bytes",
           (long long)seen.largest_message);
    expect_messages_to(&seen, 3);
}

static void expect_messages_in_all(MPI_Comm comm, const char *words, const char *overridden,
                                   int64_t wanted) {
    sighting seen =
        watch_both_ways(comm, formatted("node_size=2 chunks=1 %s", words).characters, overridden);
    MPI_Allreduce(MPI_IN_PLACE, &seen.messages, 1, MPI_INT64_T, MPI_SUM, comm);
    expect(seen.messages == wanted, "the ranks send %lld messages, not %lld",
           (long long)seen.messages, (long long)wanted);
}

/* Each way, each of two nodes sends the other four messages, or one. */
static void combining(void) {
    MPI_Comm comm;
    if (!join_first_ranks(RANKS, &comm))
        return;
    expect_messages_in_all(comm, "combine=on", "combine=off", 4);
    expect_messages_in_all(comm, "combine=off message_time=9000000", "combine=on", 16);
    if (settings.platform != WEFFT_HOST)
        return;
    expect_messages_in_all(comm, "message_time=2000", "message_time=9000000", 16);
    expect_messages_in_all(comm, "message_time=9000000", "message_time=0", 4);
    expect_messages_in_all(comm, "message_time=9000000 core_rate=1", "core_rate=9000", 16);
}

static void low_memory(void) {
    MPI_Comm comm;
    if (settings.platform != WEFFT_HOST)
        skip_test("memory=low acts on the host alone");
    if (settings.platform != WEFFT_HOST || !join_first_ranks(RANKS, &comm))
        return;
    sighting low = watch_both_ways(comm, "memory=low chunks=8 cache_size=4096", "memory=normal");
    sighting usual = watch(comm, "cache_size=4096", "");
    expect(low.workspace < usual.workspace && low.digest == usual.digest,
           "memory=low takes %zu bytes, or changes the result", low.workspace);
}

/* Two engines round differently somewhere among 32^3 results. */
static void engine(void) {
    MPI_Comm comm;
    const char *other = settings.platform == WEFFT_HOST ? "engine=fftw" : "engine=cufft";
    if (try_options(other) == WEFFT_UNSUPPORTED ||
        try_options("engine=builtin") == WEFFT_UNSUPPORTED) {
        skip_test(wefft_error_message());
    } else if (join_first_ranks(RANKS, &comm)) {
        uint64_t builtin = watch_both_ways(comm, "engine=builtin", other).digest;
        expect(watch_both_ways(comm, other, "engine=builtin").digest != builtin,
               "both engines give the same bits");
    }
}

/* OpenMP keeps its threads, so each count is above all that came before. */
static void threads(void) {
    MPI_Comm comm;
    if (settings.platform != WEFFT_HOST) {
        skip_test("threads are the host's");
    } else if (join_first_ranks(RANKS, &comm)) {
        watch(comm, "threads=4", "");
        int64_t before = process_figure("status", "Threads:");
        watch(comm, "threads=5", "");
        expect(process_figure("status", "Threads:") == before + 1, "no fifth thread started");
        watch(comm, "threads=2", "threads=6");
        expect(process_figure("status", "Threads:") == before + 2, "no sixth thread started");
        watch_both_ways(comm, "threads=auto", "threads=2");
    }
}

/* Rows that are a power of two apart may take their longest panels in any cache. */
static size_t workspace_of_plane(const char *program, const char *environment) {
    wefft_problem problem = {.ndim = 2,
                             .shape = {250, 4050},
                             .type = WEFFT_C128,
                             .kind = {WEFFT_DCT2, WEFFT_NONE},
                             .options = program};
    wefft_plan *plan = NULL;
    setenv("WEFFT_OPTIONS", environment, 1);
    expect_ok(wefft_plan_create(MPI_COMM_SELF, &problem, &plan), "planning");
    unsetenv("WEFFT_OPTIONS");
    size_t bytes = wefft_plan_workspace_bytes(plan);
    wefft_plan_destroy(plan);
    return bytes;
}

/* A sweep's panels are sized to stay in the cache. A plain Fourier pass has none. */
static void cache_size(void) {
    if (settings.platform != WEFFT_HOST) {
        skip_test("the cache is the host's");
        return;
    }
    size_t small = workspace_of_plane("cache_size=65536", "");
    size_t large = workspace_of_plane("cache_size=8000000", "");
    expect(small < large, "%zu bytes for a small cache, and %zu for a large one", small, large);
    expect(workspace_of_plane("cache_size=8000000", "cache_size=65536") == small,
           "the environment's size has no effect");
}

static void logging(void) {
    MPI_Comm comm;
    if (!join_first_ranks(RANKS, &comm))
        return;
    static const char *const words[][2] = {
        {"", ""}, {"log=on", "log=off"}, {"log=on", ""}, {"log=off", "log=on"}};
    for (int i = 0; i < LENGTH(words); i++) {
        sighting seen = watch(comm, words[i][0], words[i][1]);
        if (i >= 2 && rank_in(comm) == 0)
            expect(strstr(seen.log.characters, transport_names()[0]), "the log names no transport");
        else
            expect(!seen.log.characters[0], "unasked, the library printed: %s",
                   seen.log.characters);
    }
}

static void as_people_type_them(void) {
    static const char *const spellings[] = {"TRANSPORT=MPI Chunks=3 Node_Size=2",
                                            "transport=mpi,chunks=3, node_size=2,",
                                            "\ttransport=mpi\r\nchunks=3\r\n\r\n  node_size=2\r\n",
                                            "node_size=2 chunks=3 transport=mpi"};
    MPI_Comm comm;
    if (!join_first_ranks(RANKS, &comm))
        return;
    sighting clean = watch(comm, "transport=mpi chunks=3 node_size=2", "");
    for (int i = 0; i < LENGTH(spellings); i++) {
        sighting seen = watch_both_ways(comm, spellings[i], " ,\r\n");
        expect_same_plan(&clean, &seen);
    }
    sighting mixed = watch(comm, spellings[rank_in(comm)], "");
    expect_same_plan(&clean, &mixed);
    mixed = watch(comm, "transport=mpi chunks=5", "chunks=3 node_size=2");
    expect_same_plan(&clean, &mixed);
}

static void refused_in_the_environment(void) {
    static const char *const faults[][2] = {{"grid=2x2", "grid|WEFFT_OPTIONS"},
                                            {"SLAB=off", "slab|WEFFT_OPTIONS"},
                                            {"buffers=library", "buffers|WEFFT_OPTIONS"},
                                            {"workspace=given", "workspace|WEFFT_OPTIONS"},
                                            {"wire=f32", "wire|WEFFT_OPTIONS"},
                                            {"products=now", "products|WEFFT_OPTIONS"},
                                            {"colour=red", "colour|WEFFT_OPTIONS"},
                                            {"chunks=many", "many|WEFFT_OPTIONS"}};
    MPI_Comm comm;
    if (!join_first_ranks(RANKS, &comm))
        return;
    wefft_plan *plan = NULL;
    text log;
    for (int i = 0; i < 2 * LENGTH(faults); i++) {
        const char *words = i % 2 && rank_in(comm) != 2 ? "" : faults[i / 2][0];
        expect_refusal(comm, plan_with(comm, "", words, &plan, &log), WEFFT_INVALID,
                       faults[i / 2][1]);
    }
    expect_refusal(comm, plan_with(comm, "", rank_in(comm) == 3 ? "chunks=2" : "", &plan, &log),
                   WEFFT_INVALID, "chunks|rank 3");
}

static void plan_options_make_the_same_plan(void) {
    static const char *const words[] = {
        "",
        "slab=off threads=2",
        "grid=1x4 node_size=3",
        "transport=mpi message_limit=3000",
        "memory=low",
        "memory=low node_size=2",
        "combine=on grid=4 node_size=2",
        "node_size=2 message_time=1000000 link_rate=1",
        "transport=datatype+staged datatype_backward=receive buffers=library"};
    MPI_Comm comm;
    if (!join_first_ranks(RANKS, &comm))
        return;
    for (int i = 0; i < LENGTH(words); i++) {
        sighting first = watch(comm, words[i], i == 3 ? "chunks=2" : "");
        sighting second = watch(comm, first.options.characters, "");
        expect_same_plan(&first, &second);
    }
}

const test option_tests[] = {{"grid_and_slab", grid_and_slab},
                             {"transport_and_node_size", transport_and_node_size},
                             {"chunks_and_message_limit", chunks_and_message_limit},
                             {"combining", combining},
                             {"low_memory", low_memory},
                             {"engine", engine},
                             {"threads", threads},
                             {"cache_size", cache_size},
                             {"logging", logging},
                             {"as_people_type_them", as_people_type_them},
                             {"refused_in_the_environment", refused_in_the_environment},
                             {"plan_options_make_the_same_plan", plan_options_make_the_same_plan},
                             {0}};
