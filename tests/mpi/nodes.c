/* Exchanges between nodes: combined messages, and how many are in flight. */
#include "chance.h"
#include "groups.h"
#include "overlap.h"
#include "trial.h"

#include <stdlib.h>
#include <string.h>

enum { MOST_IN_FLIGHT = 64, TRACKED = 4 * MOST_IN_FLIGHT, MESSAGE_LIMIT = 64 };

typedef struct {
    const MPI_Request *open[TRACKED];
    int count, most;
} requests;

static bool is_watching;
static requests sends, receives;

static void track(requests *kind, const MPI_Request *request) {
    if (!is_watching || kind->count == TRACKED)
        return;
    kind->open[kind->count++] = request;
    kind->most = kind->count > kind->most ? kind->count : kind->most;
}

static void forget(requests *kind, const MPI_Request *request) {
    for (int i = kind->count - 1; i >= 0; i--)
        if (kind->open[i] == request)
            kind->open[i] = kind->open[--kind->count];
}

int MPI_Issend(const void *buf, int count, MPI_Datatype datatype, int dest, int tag, MPI_Comm comm,
               MPI_Request *request) {
    track(&sends, request);
    return PMPI_Issend(buf, count, datatype, dest, tag, comm, request);
}

int MPI_Irecv(void *buf, int count, MPI_Datatype datatype, int source, int tag, MPI_Comm comm,
              MPI_Request *request) {
    if (count <= MESSAGE_LIMIT) /* a handshake's are larger */
        track(&receives, request);
    return PMPI_Irecv(buf, count, datatype, source, tag, comm, request);
}

int MPI_Test(MPI_Request *request, int *flag, MPI_Status *status) {
    *flag = false;
    if (*request != MPI_REQUEST_NULL && link_holds_back())
        return MPI_SUCCESS;
    int code = PMPI_Test(request, flag, status);
    if (*flag) {
        forget(&sends, request);
        forget(&receives, request);
    }
    return code;
}

/* Each pair of ranks has more messages than a window holds, so any two ends that took their peers
 * in unlike orders would wait for each other. rma sends addresses while it is planned. */
static void messages_in_flight_are_bounded(void) {
    static const char *const ways[] = {"p2p chunks=1", "p2p chunks=3", "rma chunks=1"};
    MPI_Comm comm;
    for (int i = 0; i < 3 * LENGTH(ways); i++) {
        int ranks = 2 + i % 3;
        text options = formatted("message_limit=%d transport=%s", MESSAGE_LIMIT, ways[i / 3]);
        if (!has_transport(value_in(options.characters, "transport").characters) ||
            (settings.platform != WEFFT_HOST && i / 3 == 2) || !join_first_ranks(ranks, &comm))
            continue;
        sends = receives = (requests){0};
        is_watching = true;
        check_trial_on(comm, &(trial){.problem = {.ndim = 3,
                                                  .shape = {24, 24, 16},
                                                  .type = WEFFT_C128,
                                                  .options = options.characters},
                                      .keeps_its_options = true});
        is_watching = false;
        expect(sends.most == MOST_IN_FLIGHT && receives.most == MOST_IN_FLIGHT,
               "%d sends and %d receives were in flight", sends.most, receives.most);
    }
}

static void check_hops(MPI_Comm comm, const trial *wanted, int exchanges) {
    wefft_plan *plan = plan_trial(comm, wanted);
    if (plan && exchanges > 0)
        expect(strstr(report_of(plan), formatted("exchanges: %d\n", exchanges).characters),
               "the plan does not have %d exchanges:\n%s", exchanges, report_of(plan));
    check_and_destroy_plan(comm, plan, wanted);
}

static wefft_problem draw_problem(chance *source) {
    wefft_problem problem = {.ndim = 3,
                             .type = (wefft_type)draw_between(source, WEFFT_F64, WEFFT_C64),
                             .batch = one_in(source, 4) ? 3 : 0,
                             .in_place = one_in(source, 4)};
    for (int d = 0; d < problem.ndim; d++) {
        problem.shape[d] = draw_between(source, 2, 20);
        problem.modes[d] = one_in(source, 6) ? draw_between(source, 2, problem.shape[d]) : 0;
    }
    return problem;
}

/* More nodes than ranks in each, and fewer; rows of pencils that span nodes, and that lie in one.
 */
static void combined_results(void) {
    static const struct {
        int ranks;
        const char *options;
        int exchanges;
    } cuts[] = {{4, "grid=4 node_size=2", 3},    {6, "grid=6 node_size=2", 3},
                {6, "grid=6 node_size=3", 3},    {8, "grid=4x2 node_size=2", 4},
                {8, "grid=2x4 node_size=2", 6},  {8, "grid=4x2 node_size=4", 4},
                {6, "grid=2x3 node_size=2", 2},  {8, "grid=2x2x2 node_size=2", 0},
                {7, "grid=7 node_size=2", 1},    {64, "grid=64 node_size=8", 3},
                {64, "grid=8x8 node_size=8", 4}, {64, "grid=4x16 node_size=8", 6}};
    static const char *const further[] = {"",
                                          "chunks=1",
                                          "buffers=library",
                                          "wire=f32 chunks=2",
                                          "transport=alltoall",
                                          "memory=low cache_size=256"};
    for (int number = 0; number < LENGTH(cuts) * LENGTH(further); number++) {
        int cut = number / LENGTH(further);
        chance source = chance_for((uint64_t)number, 'N');
        const char *words = further[number % LENGTH(further)];
        text options = formatted("combine=on %s %s", cuts[cut].options, words);
        trial wanted = {draw_problem(&source), .seed = (uint64_t)number,
                        .products = one_in(&source, 4)};
        bool is_cube = !*words; /* which keeps its rows of ranks, as a ragged array need not */
        int64_t side = cuts[cut].ranks > 8 ? 64 : 24;
        if (is_cube)
            wanted.problem = (wefft_problem){3, {side, side, side}, .type = WEFFT_C128};
        wanted.problem.options = options.characters;
        MPI_Comm comm;
        if (cuts[cut].ranks > 8 && cuts[cut].ranks > size_of(MPI_COMM_WORLD))
            continue;
        if ((settings.platform == WEFFT_HOST || !strstr(words, "transport")) && case_is_due() &&
            join_first_ranks(cuts[cut].ranks, &comm))
            check_hops(comm, &wanted, *settings.options || !is_cube ? 0 : cuts[cut].exchanges);
    }
}

const test node_tests[] = {{"combined_results", combined_results},
                           {"messages_in_flight_are_bounded", messages_in_flight_are_bounded},
                           {0}};
