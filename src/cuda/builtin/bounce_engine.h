/* Keeps the stores into other GPUs in long runs. NVLink and PCIe take a packet for each run, and
 * short packets waste most of the link. */
#ifndef WF_CUDA_BUILTIN_BOUNCE_ENGINE_H
#define WF_CUDA_BUILTIN_BOUNCE_ENGINE_H

#include "cuda/engine.h"

/* Of the runs in which the sweep's last pass would store into other GPUs, the shortest that the
 * pieces' layout does not force; or WF_PEER_RUN_BYTES, if that is less. The builtin engine takes
 * the sweep. `most_shared_bytes` is a block's limit. Needs no GPU. */
wefft_status wf_shortest_peer_run(const wf_sweep *sweep, int most_shared_bytes, int64_t *bytes);

/* For the sweeps whose runs would be shorter. */
extern const wf_cuda_engine wf_bounce_engine;

#endif
