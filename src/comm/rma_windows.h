/* MPI's windows. Freeing one is collective, and MPICH aborts in MPI_Finalize if one is left. So
 * those that their ranks did not free together are freed once all have come to MPI_Finalize. */
#ifndef WF_COMM_RMA_WINDOWS_H
#define WF_COMM_RMA_WINDOWS_H

#include <wefft.h>

typedef struct wf_rma_window {
    MPI_Win handle;
    bool is_locked; /* by MPI_Win_lock_all */
    struct wf_rma_window *next;
} wf_rma_window;

/* Local. An entry whose handle is MPI_WIN_NULL, for the caller to fill in; NULL if memory is short.
 */
wf_rma_window *wf_rma_window_add(void);

/* Collective while MPI lives; otherwise it leaves the window to the next call. Takes NULL. */
void wf_rma_window_free(wf_rma_window *window);

/* For MPI_Finalize, after this rank has left all communicators. */
void wf_rma_windows_free_all(void);

#endif
