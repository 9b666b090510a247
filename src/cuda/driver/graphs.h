/* The platform's graphs, which are CUDA's. The calls are those of its table. */
#ifndef WF_CUDA_DRIVER_GRAPHS_H
#define WF_CUDA_DRIVER_GRAPHS_H

#include "cuda/driver/device.h"

wefft_status wf_graph_begin(void *context);
void *wf_graph_end(void *context, bool is_whole);
bool wf_graph_launch(void *context, void *graph);
void wf_graph_drop(void *graph);

/* Between begin and end: adds a launch after all earlier ones. */
wefft_status wf_graph_add(wf_device *device, const CUDA_KERNEL_NODE_PARAMS *launch,
                          bool starts_early);

#endif
