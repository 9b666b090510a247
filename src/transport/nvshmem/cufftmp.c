/* The cufftmp transport: each transfer is one of cuFFTMp's reshapes, from the chunks in the send
 * buffers to the destination arrays. A reshape takes one box from each rank, so a rank's own
 * subarray goes through it too. It works on NVSHMEM's heap, and joins the set of PEs that is
 * already up. */
#include "transport/nvshmem/cufftmp_api.h"

#include "comm/agree.h"
#include "core/loader.h"
#include "core/sizes.h"
#include "transport/gpu/pipeline.h"
#include "transport/nvshmem/cufftmp_boxes.h"
#include "transport/nvshmem/nvshmem_heap.h"

#include <stdlib.h>

/* ---- The library ---- */

_Static_assert(_Generic(&cufftMpMakeReshape, wf_make_reshape * : 1, wf_make_older_reshape * : 1,
                        default : 0),
               "cufftMp.h has a calling form that is not known here");

#define FUNCTIONS(F)                                                                               \
    F(cufftMpCreateReshape)                                                                        \
    F(cufftMpGetReshapeSize)                                                                       \
    F(cufftMpExecReshapeAsync)                                                                     \
    F(cufftMpDestroyReshape)

static struct {
    FUNCTIONS(WF_FUNCTION_MEMBER)
    wf_make_reshape *make;
    wf_attach_reshape_comm *attach;
    wf_make_older_reshape *make_older;
} cufftmp;

#define SYMBOL(name) {#name, (void *)&cufftmp.name, false},
static const wf_symbol symbols[] = {{"__cufftMpMakeReshape_11_4", (void *)&cufftmp.make, true},
                                    {"cufftMpAttachReshapeComm", (void *)&cufftmp.attach, true},
                                    {"cufftMpMakeReshape", (void *)&cufftmp.make_older, true},
                                    FUNCTIONS(SYMBOL){0}};
static wf_library library = {"cuFFTMp", "cufftMp", 0, WF_CUFFTMP_LIBRARY_DIR, symbols, false};

#define CUFFTMP(function, ...) wf_cufft_status(cufftmp.function(__VA_ARGS__), #function)

/* cuFFTMp asks for NVSHMEM by name, and so gets the one that is loaded. It is numbered as the cuFFT
 * of its CUDA is. */
static wefft_status probe(wefft_platform platform) {
    WF_TRY(wf_nvshmem_load(platform));
    int cufft = 0;
    WF_TRY(WF_CUFFT(cufftGetVersion, &cufft));
    WF_TRY(wf_library_load_version(&library, cufft / 1000));
    if (!cufftmp.make && !(cufftmp.attach && cufftmp.make_older))
        return wf_fail(WEFFT_UNSUPPORTED, "cuFFTMp has no form of cufftMpMakeReshape known here");
    return WEFFT_OK;
}

static wefft_status make_reshape(cufftReshapeHandle handle, size_t element_bytes,
                                 const wf_collapsed_box *from, const wf_collapsed_box *to) {
    if (cufftmp.make)
        return wf_cufft_status(cufftmp.make(handle, element_bytes, WF_COLLAPSED_AXES, from->lower,
                                            from->upper, from->strides, to->lower, to->upper,
                                            to->strides, NULL, CUFFT_COMM_NONE),
                               "cufftMpMakeReshape");
    WF_TRY(
        wf_cufft_status(cufftmp.attach(handle, CUFFT_COMM_NONE, NULL), "cufftMpAttachReshapeComm"));
    return wf_cufft_status(cufftmp.make_older(handle, element_bytes, WF_COLLAPSED_AXES, from->lower,
                                              from->upper, to->lower, to->upper, from->strides,
                                              to->strides),
                           "cufftMpMakeReshape");
}

/* ---- Plans ---- */

typedef struct {
    cufftReshapeHandle handle;
    int64_t
        slot; /* its input's offset in the send buffer, which a rank without a chunk names too */
} reshape;

typedef struct {
    wf_pipeline pipeline;
    reshape *reshapes[WF_MOST_STEPS]; /* by step number and transfer */
    size_t scratch_bytes;
    wf_allocation *scratch;
} cufftmp_state;

/* A reshape reads and writes other ranks' arrays, so all must have reached it, and left it. */
static wefft_status enqueue(void *state, const wf_pipeline_transfer *transfer) {
    const cufftmp_state *self = state;
    const wf_transport_setup *setup = self->pipeline.setup;
    const reshape *which = &self->reshapes[transfer->step->number][transfer->number];
    wf_nvshmem.nvshmemx_sync_all_on_stream(wf_nvshmem.stream);
    wefft_status status =
        CUFFTMP(cufftMpExecReshapeAsync, which->handle, setup->buffers[transfer->step->destination],
                setup->buffers[WF_SEND_BUFFER] + which->slot,
                self->scratch ? self->scratch->memory.address : NULL, wf_nvshmem.stream);
    wf_nvshmem.nvshmemx_barrier_all_on_stream(wf_nvshmem.stream);
    return status;
}

static wefft_status reduce(const wf_team *team, void *values, int count, MPI_Datatype type,
                           MPI_Op operation) {
    int code = MPI_Allreduce(MPI_IN_PLACE, values, count, type, operation, team->comm);
    return wf_agree(team->comm, wf_mpi_status(code, "MPI_Allreduce"));
}

static wefft_status find_collapse(const wf_team *team, const wf_step *step, wf_collapse *collapse) {
    const wf_region *destination = &step->destination_view.region;
    *collapse = (wf_collapse){.order = step->wire_order};
    for (int d = 0; d < WF_AXES && wf_region_volume(destination) > 0; d++)
        collapse->shape[d] = destination->start[d] + destination->count[d];
    WF_TRY(reduce(team, collapse->shape, WF_AXES, MPI_INT64_T, MPI_MAX));
    uint64_t ranges = wf_collapsible_ranges(collapse, destination);
    for (int chunk = 0; chunk < step->sweep.chunk_count; chunk++)
        ranges &= wf_collapsible_ranges(collapse, &step->sweep.chunks[chunk].target);
    WF_TRY(reduce(team, &ranges, 1, MPI_UINT64_T, MPI_BAND));
    if (!wf_choose_collapse(collapse, ranges))
        return wf_fail(WEFFT_UNSUPPORTED, "cuFFTMp moves boxes of three axes, and these ranks' "
                                          "boxes cannot be collapsed into three");
    return WEFFT_OK;
}

static wefft_status prepare_transfer(cufftmp_state *self, const wf_step *step,
                                     const wf_collapse *collapse, int transfer, reshape *made) {
    const wf_team *team = self->pipeline.setup->team;
    const wf_sweep *sweep = &step->sweep;
    wf_region chunk = {0};
    if (transfer < sweep->chunk_count) {
        chunk = sweep->chunks[transfer].target;
        made->slot = sweep->pieces[sweep->chunks[transfer].first_piece].offset;
    }
    WF_TRY(reduce(team, &made->slot, 1, MPI_INT64_T, MPI_MAX));
    wf_collapsed_box from = wf_collapse_region(collapse, &chunk);
    wf_collapsed_box to = wf_collapse_region(collapse, &step->destination_view.region);
    size_t element_bytes = (size_t)wf_element_bytes(sweep->target_type);
    size_t scratch_bytes = 0;
    WF_TRY(wf_agree(team->comm, CUFFTMP(cufftMpCreateReshape, &made->handle)));
    WF_TRY(wf_agree(team->comm, make_reshape(made->handle, element_bytes, &from, &to)));
    WF_TRY(wf_agree(team->comm, CUFFTMP(cufftMpGetReshapeSize, made->handle, &scratch_bytes)));
    if (scratch_bytes > self->scratch_bytes)
        self->scratch_bytes = scratch_bytes;
    return WEFFT_OK;
}

static wefft_status prepare_exchange(cufftmp_state *self, int number) {
    const wf_team *team = self->pipeline.setup->team;
    const wf_step *step = wf_exchange_at(self->pipeline.setup, number);
    int count = self->pipeline.count[number];
    wf_collapse collapse;
    WF_TRY(find_collapse(team, step, &collapse));
    reshape *reshapes = self->reshapes[number] = calloc((size_t)count, sizeof *reshapes);
    WF_TRY(wf_agree(team->comm, reshapes ? WEFFT_OK : wf_out_of_memory("the cufftmp transport")));
    for (int transfer = 0; transfer < count; transfer++)
        WF_TRY(prepare_transfer(self, step, &collapse, transfer, &reshapes[transfer]));
    return WEFFT_OK;
}

static wefft_status open_cufftmp(const wf_transport_setup *setup, void **state) {
    WF_TRY(wf_pipeline_open(setup, wf_nvshmem.stream, enqueue, sizeof(cufftmp_state), state));
    cufftmp_state *self = *state;
    /* Making a reshape has barriers of its own. */
    WF_TRY(wf_agree(setup->team->comm, WF_DRIVER(cuStreamSynchronize, wf_nvshmem.stream)));
    for (int number = 0; number < WF_MOST_STEPS; number++)
        if (self->pipeline.count[number] > 0)
            WF_TRY(prepare_exchange(self, number));
    WF_TRY(reduce(setup->team, &self->scratch_bytes, 1, MPI_UINT64_T, MPI_MAX));
    if (self->scratch_bytes == 0)
        return WEFFT_OK;
    return wf_allocate(setup->team, setup->platform, setup->context, &wf_symmetric_allocator,
                       self->scratch_bytes, "cuFFTMp's work area", &self->scratch);
}

/* Destroying a reshape may wait for the other ranks, which rules it out after MPI_Finalize. */
static void close_cufftmp(void *state) {
    cufftmp_state *self = state;
    if (!self)
        return;
    wf_cuda.cuStreamSynchronize(wf_nvshmem.stream);
    for (int number = 0; number < WF_MOST_STEPS; number++) {
        reshape *reshapes = self->reshapes[number];
        for (int transfer = 0; reshapes && transfer < self->pipeline.count[number]; transfer++)
            if (reshapes[transfer].handle && wf_mpi_is_alive())
                cufftmp.cufftMpDestroyReshape(reshapes[transfer].handle);
        free(reshapes);
    }
    wf_allocation_drop(self->scratch);
    wf_pipeline_close(self);
}

static size_t extra_bytes(void *state) {
    const cufftmp_state *self = state;
    return self->scratch_bytes;
}

extern const wf_transport wf_nvshmem_transport;

const wf_transport wf_cufftmp_transport = {
    /* A reshape takes boxes that tile, which ghost cells do not. Puts on the same heap serve. */
    .for_halos = &wf_nvshmem_transport,
    .capabilities = {.packs_whole_chunks = true},
    .allocator = &wf_symmetric_allocator,
    .needs_allocator = true,
    .is_symmetric = true,
    .keeps_start_order = true,
    .probe = probe,
    .check = wf_nvshmem_join,
    .open = open_cufftmp,
    .close = close_cufftmp,
    .extra_bytes = extra_bytes,
    .expect = wf_pipeline_expect,
    .may_store = wf_pipeline_may_store,
    .stored = wf_pipeline_stored,
    .finish = wf_pipeline_finish,
};
