/* Whether this process can still communicate. */
#ifndef WF_COMM_PROCESS_H
#define WF_COMM_PROCESS_H

#include <wefft.h>

/* Whether MPI is initialised, not yet finalised, and this process's own. */
bool wf_mpi_is_running(void);

/* Whether this thread can also count on other ranks. If not, whatever is released is released
 * without MPI, and MPI's own objects are left to MPI_Finalize. */
bool wf_mpi_is_alive(void);

/* Between a call with true and one with false, wf_mpi_is_alive says no to this thread. It serves to
 * release what the other ranks are not releasing now. */
void wf_mpi_set_alone(bool is_alone);

/* This process has met the other ranks for the last time, within MPI_Finalize. */
void wf_mpi_note_end(void);

/* From now on, a child of this process knows that its MPI is the parent's. */
void wf_mpi_watch_forks(void);
bool wf_mpi_is_inherited(void);

/* Whether collectives over a team's communicator are made without MPI, as those of one rank. In a
 * forked child only teams of one rank get so far. */
static inline bool wf_comm_is_local(MPI_Comm comm) {
    return comm == MPI_COMM_NULL || wf_mpi_is_inherited();
}

#endif
