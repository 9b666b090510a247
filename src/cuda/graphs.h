/* The platform's recordings, as CUDA graphs. The calls are those of its table. */
#ifndef WF_CUDA_GRAPHS_H
#define WF_CUDA_GRAPHS_H

#include "cuda/device.h"

wefft_status wf_graph_begin(void *context);
void *wf_graph_end(void *context, bool is_whole);
bool wf_graph_replay(void *context, void *recording);
void wf_graph_drop(void *recording);

/* Between begin and end: adds a launch after all earlier ones. */
wefft_status wf_graph_add(wf_device *device, const CUDA_KERNEL_NODE_PARAMS *launch);

#endif
