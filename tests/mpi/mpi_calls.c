/* The MPI calls that the options transport and datatype_* lead to, seen through MPI's profiling
 * interface, and calls that fail. A started run is watched: as a plan's first, it has no requests
 * tied to its arrays. */
#include "groups.h"
#include "job.h"
#include "process.h"

#include <dlfcn.h>
#include <stdlib.h>

enum { RANKS = 2, MOST_ELEMENTS = 1024 };

typedef enum { NO_CALL, ALLTOALL, ALLTOALLV, ALLTOALLW, PUT, PERSISTENT } call;

static struct {
    bool is_watching;
    call last;
    bool reorders[2]; /* the send type; the receive type */
} seen;

/* Whether a type of doubles visits memory out of order. */
static bool reorders(MPI_Datatype type) {
    static double ramp[MOST_ELEMENTS], packed[MOST_ELEMENTS];
    for (int i = 0; i < MOST_ELEMENTS; i++)
        ramp[i] = i;
    int bytes = 0;
    MPI_Pack(ramp, 1, type, packed, sizeof packed, &bytes, MPI_COMM_SELF);
    for (size_t i = 1; i < (size_t)bytes / sizeof *packed; i++)
        if (packed[i] < packed[i - 1])
            return true;
    return false;
}

static void see(call made, MPI_Datatype send, MPI_Datatype receive) {
    if (!seen.is_watching)
        return;
    seen.last = made;
    bool is_typed = made == ALLTOALL || made == ALLTOALLW;
    seen.reorders[0] = is_typed && reorders(send);
    seen.reorders[1] = is_typed && reorders(receive);
}

int MPI_Ialltoall(const void *sendbuf, int sendcount, MPI_Datatype sendtype, void *recvbuf,
                  int recvcount, MPI_Datatype recvtype, MPI_Comm comm, MPI_Request *request) {
    see(ALLTOALL, sendtype, recvtype);
    return PMPI_Ialltoall(sendbuf, sendcount, sendtype, recvbuf, recvcount, recvtype, comm,
                          request);
}

int MPI_Ialltoallv(const void *sendbuf, const int sendcounts[], const int sdispls[],
                   MPI_Datatype sendtype, void *recvbuf, const int recvcounts[],
                   const int rdispls[], MPI_Datatype recvtype, MPI_Comm comm,
                   MPI_Request *request) {
    see(ALLTOALLV, sendtype, recvtype);
    return PMPI_Ialltoallv(sendbuf, sendcounts, sdispls, sendtype, recvbuf, recvcounts, rdispls,
                           recvtype, comm, request);
}

int MPI_Ialltoallw(const void *sendbuf, const int sendcounts[], const int sdispls[],
                   const MPI_Datatype sendtypes[], void *recvbuf, const int recvcounts[],
                   const int rdispls[], const MPI_Datatype recvtypes[], MPI_Comm comm,
                   MPI_Request *request) {
    int peer = RANKS - 1 - rank_in(comm);
    if (seen.is_watching)
        see(ALLTOALLW, sendtypes[peer], recvtypes[peer]);
    return PMPI_Ialltoallw(sendbuf, sendcounts, sdispls, sendtypes, recvbuf, recvcounts, rdispls,
                           recvtypes, comm, request);
}

int MPI_Rput(const void *origin_addr, int origin_count, MPI_Datatype origin_datatype,
             int target_rank, MPI_Aint target_disp, int target_count, MPI_Datatype target_datatype,
             MPI_Win win, MPI_Request *request) {
    see(PUT, origin_datatype, target_datatype);
    return PMPI_Rput(origin_addr, origin_count, origin_datatype, target_rank, target_disp,
                     target_count, target_datatype, win, request);
}

int MPI_Start(MPI_Request *request) {
    see(PERSISTENT, MPI_BYTE, MPI_BYTE);
    return PMPI_Start(request);
}

static int splits_left = -1; /* before MPI runs out of communicators; negative: it never does */

int MPI_Comm_split(MPI_Comm comm, int color, int key, MPI_Comm *newcomm) {
    if (splits_left == 0)
        return MPI_ERR_INTERN;
    if (splits_left > 0)
        splits_left--;
    return PMPI_Comm_split(comm, color, key, newcomm);
}

static bool has_persistent_collectives(void) {
    return dlsym(RTLD_DEFAULT, "MPI_Alltoallv_init");
}

/* Turns rows of C order into columns of Fortran order. */
static void watch(MPI_Comm comm, int64_t rows, wefft_direction direction, const char *program,
                  const char *environment) {
    trial wanted = {.problem = {.ndim = 2,
                                .shape = {rows, 12},
                                .kind = {WEFFT_NONE, WEFFT_NONE},
                                .options = program},
                    .keeps_its_options = true};
    wefft_box in = wefft_split(2, wanted.problem.shape, (int[]){RANKS, 1}, rank_in(comm));
    wefft_box out = wefft_split(2, wanted.problem.shape, (int[]){1, RANKS}, rank_in(comm));
    out.stride[0] = 1;
    out.stride[1] = rows;
    wanted.problem.in = &in;
    wanted.problem.out = &out;
    job one;
    setenv("WEFFT_OPTIONS", environment, 1);
    bool is_ready = plan_job(comm, &wanted, direction, &one);
    unsetenv("WEFFT_OPTIONS");
    seen.last = NO_CALL;
    seen.is_watching = true;
    is_ready = is_ready && expect_ok(start_job(&one), "starting") &&
               expect_ok(wefft_wait(one.plan), "waiting");
    seen.is_watching = false;
    if (is_ready)
        check_job(&one);
    destroy_job(&one);
}

static bool join_on_host(MPI_Comm *comm) {
    if (settings.platform != WEFFT_HOST)
        skip_test("it is about the host's transports");
    return settings.platform == WEFFT_HOST && join_first_ranks(RANKS, comm);
}

static void transports(void) {
    const struct {
        const char *words;
        int64_t rows;
        call wanted;
    } cases[] = {{"transport=p2p", 8, NO_CALL},
                 {"transport=alltoall", 9, has_persistent_collectives() ? PERSISTENT : ALLTOALLV},
                 {"transport=datatype", 8, ALLTOALL},
                 {"transport=datatype", 9, ALLTOALLW},
                 {"transport=rma", 9, PUT}};
    MPI_Comm comm;
    for (int i = 0; i < 2 * LENGTH(cases) && join_on_host(&comm); i++) {
        const char *words = cases[i / 2].words;
        if (!has_transport(value_in(words, "transport").characters))
            continue;
        watch(comm, cases[i / 2].rows, WEFFT_FORWARD, i % 2 ? "transport=shared" : words,
              i % 2 ? words : "");
        expect(seen.last == cases[i / 2].wanted, "%s led to call %d, not %d", words, seen.last,
               cases[i / 2].wanted);
    }
}

static void datatype_forms(void) {
    static const char *const forms[] = {"datatype_forward=send datatype_backward=receive",
                                        "datatype_forward=receive datatype_backward=send"};
    MPI_Comm comm;
    for (int i = 0; i < 16 && join_on_host(&comm); i++) {
        int form = i & 1, direction = i >> 1 & 1, from_environment = i >> 2 & 1, odd = i >> 3;
        text program = formatted("transport=datatype %s", forms[form ^ from_environment]);
        watch(comm, 8 + odd, (wefft_direction)direction, program.characters,
              from_environment ? forms[form] : "");
        int end = form ^ direction;
        expect(seen.last != NO_CALL && seen.reorders[end] && !seen.reorders[1 - end],
               "with %s, the send type reorders: %d; the receive type: %d", forms[form],
               seen.reorders[0], seen.reorders[1]);
    }
}

static const trial typed_transpose = {.problem = {.ndim = 2,
                                                  .shape = {9, 12},
                                                  .kind = {WEFFT_NONE, WEFFT_NONE},
                                                  .options = "transport=datatype"},
                                      .keeps_its_options = true};

/* Blocking runs on arrays that stay tie the requests to them. */
static void datatypes_persist(void) {
    MPI_Comm comm;
    if (!has_persistent_collectives()) {
        skip_test("this MPI has no persistent collectives");
    } else if (join_on_host(&comm)) {
        job one;
        bool is_ready = plan_job(comm, &typed_transpose, WEFFT_FORWARD, &one);
        seen.last = NO_CALL;
        seen.is_watching = true;
        for (int run = 0; is_ready && run < 3; run++)
            expect_ok(run_job(&one), "the run");
        seen.is_watching = false;
        expect(seen.last == PERSISTENT, "the third run made call %d", seen.last);
        destroy_job(&one);
    }
}

/* Each run has arrays at new addresses. */
static void moving_arrays_end_persistence(void) {
    MPI_Comm comm;
    if (!join_on_host(&comm))
        return;
    trial wanted = typed_transpose;
    wanted.repeats = 12;
    seen.last = NO_CALL;
    seen.is_watching = true;
    check_trial_on(comm, &wanted);
    seen.is_watching = false;
    expect(seen.last == ALLTOALL || seen.last == ALLTOALLW, "the last run made call %d", seen.last);
}

static void plan_and_run(MPI_Comm comm, const char *options, int times) {
    trial wanted = typed_transpose;
    wanted.problem.options = options;
    for (int i = 0; i < times; i++) {
        job one;
        if (plan_job(comm, &wanted, WEFFT_FORWARD, &one))
            expect_ok(run_job(&one), "the run");
        destroy_job(&one);
    }
}

/* The pools of MPI and malloc grow now and then, while a leak shows in every series of plans. */
static void collectives_leak_nothing(void) {
    enum { SERIES = 4, PLANS = 150, SLACK_PER_PLAN = 64 };
    static const char *const options[] = {"transport=alltoall", "transport=datatype"};
    MPI_Comm comm;
    for (int i = 0; i < LENGTH(options) && join_on_host(&comm); i++) {
        int64_t least = INT64_MAX;
        for (int series = 0; series < SERIES; series++) {
            int64_t before = heap_bytes();
            plan_and_run(comm, options[i], PLANS);
            int64_t growth = heap_bytes() - before;
            least = growth < least ? growth : least;
        }
        expect(least / PLANS < SLACK_PER_PLAN, "each plan with %s leaks %lld bytes", options[i],
               (long long)(least / PLANS));
    }
}

/* Each try gets one communicator further. The plan must work after every failure, while MPI still
 * has none to give. Without `space`, it is the first product that moves the plan. */
static void fail_to_move(const job *runs, const buffer *space) {
    size_t before = wefft_plan_workspace_bytes(runs->plan);
    wefft_status status = WEFFT_FAILED;
    for (int splits = 0; status == WEFFT_FAILED && splits < 30; splits++) {
        splits_left = splits;
        status = space ? wefft_plan_set_workspace(runs->plan, space->pointer, before)
                       : wefft_convolve(runs->plan, runs->from.pointer, runs->to.pointer,
                                        WEFFT_C128, runs->from.pointer);
        if (status != WEFFT_OK || splits == 0) {
            expect_refusal(runs->comm, status, WEFFT_FAILED, "MPI_Comm_split");
            expect(wefft_plan_workspace_bytes(runs->plan) == before, "the workspace has changed");
        }
        load_job(runs);
        if (expect_ok(run_job(runs), "the run after it"))
            check_job(runs);
    }
    splits_left = -1;
    expect_ok(status, "the last try");
    expect(space || wefft_plan_workspace_bytes(runs->plan) > before, "the workspace has not grown");
}

static void failed_moves_keep_the_workspace(void) {
    MPI_Comm comm;
    for (int is_given = 0; is_given < 2 && join_on_host(&comm); is_given++) {
        trial wanted = {
            .problem = {.ndim = 3,
                        .shape = {16, 18, 20},
                        .type = WEFFT_C128,
                        .options = is_given ? "transport=alltoall workspace=given products=now"
                                            : "transport=alltoall"},
            .keeps_its_options = true};
        job runs;
        buffer spaces[2] = {{0}, {0}};
        bool is_ready = plan_job(comm, &wanted, WEFFT_FORWARD, &runs);
        size_t bytes = wefft_plan_workspace_bytes(runs.plan);
        for (int i = 0; is_ready && is_given && i < LENGTH(spaces); i++)
            is_ready = expect_ok(open_buffer(&spaces[i], runs.plan, bytes, 0), "allocating");
        if (is_ready && is_given)
            expect_ok(wefft_plan_set_workspace(runs.plan, spaces[0].pointer, bytes), "giving");
        if (is_ready)
            fail_to_move(&runs, is_given ? &spaces[1] : NULL);
        destroy_job(&runs);
        close_buffer(&spaces[0]);
        close_buffer(&spaces[1]);
    }
}

const test mpi_call_tests[] = {{"transports", transports},
                               {"datatype_forms", datatype_forms},
                               {"datatypes_persist", datatypes_persist},
                               {"moving_arrays_end_persistence", moving_arrays_end_persistence},
                               {"collectives_leak_nothing", collectives_leak_nothing},
                               {"failed_moves_keep_the_workspace", failed_moves_keep_the_workspace},
                               {0}};
