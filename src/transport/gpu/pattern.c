/* Writing test patterns, and verifying them. */
#include "transport/gpu/pattern.h"

#include "comm/agree.h"
#include "comm/collectives.h"

#include <stdlib.h>

/* Never zero, and unlike from rank to rank and from word to word. */
static uint32_t word_of(int rank, int64_t index) {
    return (((uint32_t)rank + 1) * 0x9E3779B1U + (uint32_t)index * 0x85EBCA6BU) << 1U | 1U;
}

wefft_status wf_pattern_open(const wf_team *team, wf_device *device, wf_pattern *pattern) {
    *pattern = (wf_pattern){.team = team,
                            .device = device,
                            .peers = calloc((size_t)team->size, sizeof(wf_pattern_peer))};
    if (!pattern->peers)
        return wf_out_of_memory("a transport's check");
    WF_TRY(WF_DRIVER(cuStreamCreate, &pattern->stream, CU_STREAM_NON_BLOCKING));
    return WF_DRIVER(cuEventCreate, &pattern->end, CU_EVENT_DISABLE_TIMING);
}

static void mark_pair(wf_pattern *pattern, int receiver, int sender) {
    pattern->peers[receiver].is_sent_to |= receiver != pattern->team->rank;
    pattern->peers[sender].is_heard_from |= sender != pattern->team->rank;
}

/* Where a machine's ranks are consecutive, a shift by their number leaves it. Where they are dealt
 * out in turn, a shift by one does. */
wefft_status wf_pattern_mark_neighbours(wf_pattern *pattern) {
    const wf_team *team = pattern->team;
    int shifts[] = {1, team->host_size};
    WF_TRY(wf_agree(team->comm, wf_allreduce(team->comm, &shifts[1], 1, MPI_INT, MPI_MAX)));
    for (int i = 0; i < 2; i++)
        mark_pair(pattern, (team->rank + shifts[i]) % team->size,
                  (team->rank + team->size - shifts[i]) % team->size);
    int index = wf_team_node_index(team, team->rank);
    mark_pair(pattern, team->node_ranks[(index + 1) % team->node_size],
              team->node_ranks[(index + team->node_size - 1) % team->node_size]);
    return WEFFT_OK;
}

static wefft_status copy_all(const wf_pattern *pattern, void *to, const void *from) {
    WF_TRY(WF_DRIVER(cuMemcpyAsync, wf_device_pointer(to), wf_device_pointer(from),
                     (size_t)pattern->all_bytes, pattern->stream));
    return WF_DRIVER(cuStreamSynchronize, pattern->stream);
}

wefft_status wf_pattern_fill(wf_pattern *pattern, int64_t bytes, char *memory) {
    pattern->bytes = pattern->all_bytes = bytes;
    for (int rank = 0; rank < pattern->team->size; rank++)
        if (pattern->peers[rank].is_heard_from) {
            pattern->peers[rank].offset = pattern->all_bytes;
            pattern->all_bytes += bytes;
        }
    pattern->image = calloc(1, (size_t)pattern->all_bytes);
    if (!pattern->image)
        return wf_out_of_memory("a transport's check");
    for (int64_t i = 0; i < bytes / (int64_t)sizeof(uint32_t); i++)
        pattern->image[i] = word_of(pattern->team->rank, i);
    if (!memory)
        WF_TRY(
            wf_device_allocate(pattern->device, (size_t)pattern->all_bytes, &pattern->own_memory));
    pattern->memory = memory ? memory : pattern->own_memory.address;
    WF_TRY(copy_all(pattern, pattern->memory, pattern->image));
    return wf_driver_status(wf_cuda.cuCtxSynchronize(), "cuCtxSynchronize");
}

wefft_status wf_pattern_mark_end(wf_pattern *pattern) {
    return WF_DRIVER(cuEventRecord, pattern->end, pattern->stream);
}

wefft_status wf_pattern_poll(void *pattern, bool *is_done) {
    return wf_cuda_event_test(((const wf_pattern *)pattern)->end, is_done);
}

static wefft_status compare(const wf_pattern *pattern, const char *way) {
    WF_TRY(copy_all(pattern, pattern->image, pattern->memory));
    for (int rank = 0; rank < pattern->team->size; rank++) {
        const wf_pattern_peer *peer = &pattern->peers[rank];
        const uint32_t *words = pattern->image + peer->offset / (int64_t)sizeof *words;
        for (int64_t i = 0; peer->is_heard_from && i < pattern->bytes / (int64_t)sizeof *words; i++)
            if (words[i] != word_of(rank, i))
                return wf_fail(WEFFT_UNSUPPORTED,
                               "a test pattern from rank %d, by way of %s, did not arrive intact",
                               rank, way);
    }
    return WEFFT_OK;
}

wefft_status wf_pattern_verify(wf_pattern *pattern, const char *way) {
    return wf_agree_on_check(pattern->team, compare(pattern, way));
}

void wf_pattern_close(wf_pattern *pattern) {
    if (pattern->stream) {
        wf_cuda.cuStreamSynchronize(pattern->stream);
        wf_cuda.cuStreamDestroy(pattern->stream);
    }
    wf_cuda_event_destroy(pattern->end);
    wf_device_release(&pattern->own_memory);
    free(pattern->image);
    free(pattern->peers);
}
