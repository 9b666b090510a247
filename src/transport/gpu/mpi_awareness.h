/* Whether MPI takes GPU memory. One that does not reads it as the host's, and crashes, so this
 * cannot be found by trying. */
#ifndef WF_TRANSPORT_GPU_MPI_AWARENESS_H
#define WF_TRANSPORT_GPU_MPI_AWARENESS_H

#include <wefft.h>

/* A transport's probe: WEFFT_UNSUPPORTED unless MPI, as it runs now, is known to. */
wefft_status wf_probe_mpi_awareness(wefft_platform platform);

#endif
