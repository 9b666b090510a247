/* Watching for a GPU's faults up to the end of MPI. */
#ifndef WF_TRANSPORT_GPU_WATCH_H
#define WF_TRANSPORT_GPU_WATCH_H

#include "cuda/driver/faults.h"

/* As wf_watcher_add. MPI_Finalize then looks for faults before it waits for the other ranks, since
 * a program that has met one in a call of its own may make no further call of Wefft's. */
void wf_watch_for_faults(wf_watcher *watcher);

#endif
