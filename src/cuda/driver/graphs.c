/* Graphs are built node by node. While a stream is captured instead, another thread of the program
 * would fail to synchronise the device. */
#include "cuda/driver/graphs.h"

wefft_status wf_graph_begin(void *context) {
    wf_device *device = context;
    CUgraph empty = NULL;
    WF_TRY(WF_DRIVER(cuGraphCreate, &empty, 0));
    device->open_graph = empty;
    device->last_node = NULL;
    return WEFFT_OK;
}

wefft_status wf_graph_add(wf_device *device, const CUDA_KERNEL_NODE_PARAMS *launch) {
    CUgraphNode earlier = device->last_node;
    return WF_DRIVER(cuGraphAddKernelNode, &device->last_node, device->open_graph,
                     earlier ? &earlier : NULL, earlier ? 1 : 0, launch);
}

void *wf_graph_end(void *context, bool is_whole) {
    wf_device *device = context;
    CUgraphExec graph = NULL;
    is_whole = is_whole &&
               wf_cuda.cuGraphInstantiateWithFlags(&graph, device->open_graph, 0) == CUDA_SUCCESS;
    wf_cuda.cuGraphDestroy(device->open_graph);
    device->open_graph = NULL;
    return is_whole ? graph : NULL;
}

bool wf_graph_launch(void *context, void *graph) {
    return wf_cuda.cuGraphLaunch(graph, wf_device_stream(context)) == CUDA_SUCCESS;
}

/* The driver lets launches that are under way finish. */
void wf_graph_drop(void *graph) {
    wf_cuda.cuGraphExecDestroy(graph);
}
