/* Graphs are built node by node. While a stream is captured instead, another thread of the program
 * would fail to synchronise the device. */
#include "cuda/graphs.h"

wefft_status wf_graph_begin(void *context) {
    wf_device *device = context;
    CUgraph graph = NULL;
    WF_TRY(WF_DRIVER(cuGraphCreate, &graph, 0));
    device->draft = graph;
    device->last_node = NULL;
    return WEFFT_OK;
}

wefft_status wf_graph_add(wf_device *device, const CUDA_KERNEL_NODE_PARAMS *launch) {
    CUgraphNode earlier = device->last_node;
    return WF_DRIVER(cuGraphAddKernelNode, &device->last_node, device->draft,
                     earlier ? &earlier : NULL, earlier ? 1 : 0, launch);
}

void *wf_graph_end(void *context, bool is_whole) {
    wf_device *device = context;
    CUgraphExec recording = NULL;
    is_whole = is_whole &&
               wf_cuda.cuGraphInstantiateWithFlags(&recording, device->draft, 0) == CUDA_SUCCESS;
    wf_cuda.cuGraphDestroy(device->draft);
    device->draft = NULL;
    return is_whole ? recording : NULL;
}

bool wf_graph_replay(void *context, void *recording) {
    return wf_cuda.cuGraphLaunch(recording, wf_device_stream(context)) == CUDA_SUCCESS;
}

/* The driver lets launches that are under way finish. */
void wf_graph_drop(void *recording) {
    wf_cuda.cuGraphExecDestroy(recording);
}
