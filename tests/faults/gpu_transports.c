/* The GPU's transports when memory is short, and when messages are many. */
#include "gpu_transports.h"

#include "groups.h"
#include "shortage.h"

#include <string.h>

enum { MOST_IN_FLIGHT = 64 };

void check_shortage_in_library(const char *transport, bool is_real) {
    text options = formatted("transport=%s chunks=2", transport);
    shortage scene = {.wanted = {.problem = {.ndim = 2,
                                             .shape = {8, 8},
                                             .type = WEFFT_C128,
                                             .platform = WEFFT_CUDA,
                                             .options = options.characters},
                                 .ranks = 2},
                      .is_later_plan = true,
                      .cannot_run = !is_real,
                      .has_foreign_files = is_real};
    MPI_Comm comm;
    if (!join_first_ranks(scene.wanted.ranks, &comm))
        return;
    wefft_plan *lasting = NULL;
    wefft_status status = wefft_plan_create(comm, &scene.wanted.problem, &lasting);
    if (status == WEFFT_UNSUPPORTED && strstr(wefft_error_message(), "cannot be loaded"))
        skip_test(wefft_error_message());
    else if (expect_ok(status, "planning"))
        check_shortage(scene);
    if (is_real)
        check_and_destroy_plan(comm, lasting, &scene.wanted);
    else
        wefft_plan_destroy(lasting);
}

/* A request that MPI has reported complete is null. */
static struct {
    bool are_watched;
    const MPI_Request *open[2 * MOST_IN_FLIGHT];
    int count, most;
} sends;

int MPI_Issend(const void *buf, int count, MPI_Datatype datatype, int dest, int tag, MPI_Comm comm,
               MPI_Request *request) {
    for (int i = sends.count - 1; sends.are_watched && i >= 0; i--)
        if (*sends.open[i] == MPI_REQUEST_NULL)
            sends.open[i] = sends.open[--sends.count];
    if (sends.are_watched && sends.count < LENGTH(sends.open))
        sends.open[sends.count++] = request;
    sends.most = sends.count > sends.most ? sends.count : sends.most;
    return PMPI_Issend(buf, count, datatype, dest, tag, comm, request);
}

static void run_unchecked(wefft_plan *plan) {
    void *arrays[2] = {0};
    if (expect_ok(wefft_allocate(plan, wefft_plan_bytes(plan, WEFFT_IN), &arrays[0]),
                  "allocating") &&
        expect_ok(wefft_allocate(plan, wefft_plan_bytes(plan, WEFFT_OUT), &arrays[1]),
                  "allocating"))
        expect_ok(wefft_forward(plan, arrays[0], arrays[1]), "the run");
    wefft_free(arrays[0]);
    wefft_free(arrays[1]);
}

/* Each rank sends 512 messages, in more chunks than there are slots for. */
void check_crowded_sends(bool is_real) {
    trial wanted = {.problem = {.ndim = 3,
                                .shape = {16, 16, 32},
                                .type = WEFFT_C128,
                                .kind = {WEFFT_NONE, WEFFT_NONE, WEFFT_NONE},
                                .platform = WEFFT_CUDA,
                                .options = "transport=staged chunks=3 message_limit=64"}};
    MPI_Comm comm;
    wefft_plan *plan = NULL;
    if (!join_first_ranks(2, &comm) ||
        !expect_ok(wefft_plan_create(comm, &wanted.problem, &plan), "planning"))
        return;
    sends.count = sends.most = 0;
    sends.are_watched = true;
    if (is_real)
        check_plan(comm, plan, &wanted);
    else
        run_unchecked(plan);
    sends.are_watched = false;
    expect(sends.most == MOST_IN_FLIGHT, "%d sends were in flight", sends.most);
    wefft_plan_destroy(plan);
}

static void nccl(void) {
    if (turn_to_gpu())
        check_shortage_in_library("nccl", true);
}

static void nvshmem(void) {
    if (turn_to_gpu())
        check_shortage_in_library("nvshmem", true);
}

static void cufftmp(void) {
    if (turn_to_gpu())
        check_shortage_in_library("cufftmp", true);
}

static void crowded_sends(void) {
    if (turn_to_gpu())
        check_crowded_sends(true);
}

const test gpu_transport_tests[] = {{"nccl", nccl},
                                    {"nvshmem", nvshmem},
                                    {"cufftmp", cufftmp},
                                    {"crowded_sends", crowded_sends},
                                    {0}};
