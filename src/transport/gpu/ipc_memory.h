/* GPU memory that a node's ranks map into each other by CUDA IPC. */
#ifndef WF_TRANSPORT_GPU_IPC_MEMORY_H
#define WF_TRANSPORT_GPU_IPC_MEMORY_H

#include "transport/allocation.h"

/* The driver packs smaller allocations together, and a handle would export all of them. */
enum { WF_IPC_UNIT = 2 << 20 };

extern const wf_allocator wf_ipc_allocator;

#endif
