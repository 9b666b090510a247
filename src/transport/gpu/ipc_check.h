/* Whether stores into the GPUs of a node's other ranks work, and are worth it. A peer's memory may
 * be mapped and yet be slow to reach, as across sockets, or lose its stores, as behind an IOMMU.
 * The ranks try them once, and the communicator remembers. */
#ifndef WF_TRANSPORT_GPU_IPC_CHECK_H
#define WF_TRANSPORT_GPU_IPC_CHECK_H

#include "comm/team.h"

/* As `check` and `check_speed` of a wf_transport. */
wefft_status wf_check_ipc(const wf_team *team, void *context);
wefft_status wf_check_ipc_speed(const wf_team *team, void *context);

/* Returns `status`, which is agreed. If it is WEFFT_UNSUPPORTED, so is the check from now on. */
wefft_status wf_note_ipc_outcome(const wf_team *team, wefft_status status);

#endif
