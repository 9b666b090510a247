/* Exporting each rank's part of an allocation, and importing those of its node. */
#include "transport/gpu/ipc_memory.h"

#include "comm/agree.h"
#include "core/sizes.h"
#include "cuda/driver/faults.h"
#include "transport/gpu/ipc_check.h"

#include <stdlib.h>

/* A refusal by the driver is a reason to turn to messages; a lack of memory is not. */
static wefft_status agree_on_sharing(const wf_team *team, wefft_status status) {
    if (status == WEFFT_FAILED)
        status = wf_fail(WEFFT_UNSUPPORTED, "ranks cannot share GPU memory by CUDA IPC: %s",
                         wefft_error_message());
    return wf_note_ipc_outcome(team, wf_agree(team->comm, status));
}

static wefft_status export_part(wf_allocation *allocation, const wf_device *device, size_t bytes,
                                CUipcMemHandle *handle) {
    size_t whole_units = (size_t)wf_round_up((int64_t)bytes, WF_IPC_UNIT);
    WF_TRY(wf_device_allocate(device, whole_units, &allocation->memory));
    allocation->memory.bytes = bytes;
    return WF_DRIVER(cuIpcGetMemHandle, handle, wf_device_pointer(allocation->memory.address));
}

static wefft_status import_parts(wf_allocation *allocation, const CUipcMemHandle *handles) {
    const wf_team *team = &allocation->team;
    for (int i = 0; i < team->node_size; i++) {
        CUdeviceptr part = wf_device_pointer(allocation->memory.address);
        if (team->node_ranks[i] != team->rank)
            WF_TRY(WF_DRIVER(cuIpcOpenMemHandle, &part, handles[i],
                             CU_IPC_MEM_LAZY_ENABLE_PEER_ACCESS));
        allocation->mappings[i] = wf_device_address(part);
    }
    return WEFFT_OK;
}

static wefft_status allocate(wf_allocation *allocation, void *context, size_t bytes) {
    const wf_team *team = &allocation->team;
    CUipcMemHandle mine = {0};
    CUipcMemHandle *handles = calloc((size_t)team->node_size, sizeof mine);
    wefft_status status =
        agree_on_sharing(team, handles ? export_part(allocation, context, bytes, &mine)
                                       : wf_out_of_memory("an allocation"));
    if (status == WEFFT_OK)
        status = wf_agree(team->comm, wf_team_gather_node(team, &mine, sizeof mine, handles));
    if (status == WEFFT_OK && handles)
        status = agree_on_sharing(team, import_parts(allocation, handles));
    free(handles);
    return status;
}

static void release(wf_allocation *allocation) {
    const wf_team *team = &allocation->team;
    if (allocation->memory.address &&
        wf_cuda.cuCtxPushCurrent(allocation->memory.owner) == CUDA_SUCCESS) {
        (void)wf_notice_fault(wf_driver_status(wf_cuda.cuCtxSynchronize(), "cuCtxSynchronize"));
        for (int i = 0; i < team->node_size; i++)
            if (allocation->mappings[i] && team->node_ranks[i] != team->rank)
                wf_cuda.cuIpcCloseMemHandle(wf_device_pointer(allocation->mappings[i]));
        CUcontext popped = NULL;
        wf_cuda.cuCtxPopCurrent(&popped);
    }
    if (wf_mpi_is_alive()) /* what was exported must outlive its last import */
        MPI_Barrier(team->host_comm);
    wf_device_release(&allocation->memory);
}

const wf_allocator wf_ipc_allocator = {allocate, release};
