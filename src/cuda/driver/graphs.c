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

wefft_status wf_graph_add(wf_device *device, const CUDA_KERNEL_NODE_PARAMS *launch,
                          bool starts_early) {
    enum { FIRST_EARLY_ARCHITECTURE = 90 };
    CUgraphNode earlier = device->last_node;
    bool is_early = earlier && starts_early && wf_cuda.add_graph_edges &&
                    device->target.architecture >= FIRST_EARLY_ARCHITECTURE;
    bool follows = earlier && !is_early;
    WF_TRY(WF_DRIVER(cuGraphAddKernelNode, &device->last_node, device->open_graph,
                     follows ? &earlier : NULL, follows, launch));
    if (!is_early)
        return WEFFT_OK;
    wf_graph_edge edge = {.from_port = WF_PROGRAMMATIC_PORT, .type = WF_PROGRAMMATIC_EDGE};
    return wf_driver_status(
        wf_cuda.add_graph_edges(device->open_graph, &earlier, &device->last_node, &edge, 1),
        "cuGraphAddDependencies");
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
