/* Finding subcommunicators: each rank takes the lowest name among its peers, until no name changes.
 */
#include "transport/mpi/subcomm.h"

#include "comm/agree.h"
#include "core/error.h"
#include "core/sizes.h"

#include <stdlib.h>

static int lowest_name(const wf_step *step, const int *names, int rank) {
    int64_t name = names[names[rank]];
    for (int64_t i = 0; i < step->sweep.piece_count; i++)
        if (wf_is_message(step->sweep.pieces[i].route))
            name = wf_min(name, names[step->sweep.pieces[i].peer]);
    for (int64_t i = 0; i < step->receive_count; i++)
        if (wf_is_message(step->receives[i].route))
            name = wf_min(name, names[step->receives[i].peer]);
    return (int)name;
}

/* Names only fall, so their sum shows a change. */
static int spread_names(const wf_team *team, const wf_step *step, int *names) {
    int code = MPI_SUCCESS;
    for (int rank = 0; rank < team->size; rank++)
        names[rank] = rank;
    for (int64_t sum = 0, earlier = -1; sum != earlier && code == MPI_SUCCESS;) {
        int name = lowest_name(step, names, team->rank);
        code = MPI_Allgather(&name, 1, MPI_INT, names, 1, MPI_INT, team->comm);
        earlier = sum;
        sum = team->size;
        for (int rank = 0; rank < team->size; rank++)
            sum += names[rank];
    }
    return code;
}

wefft_status wf_subcomm_open(const wf_team *team, const wf_step *step, wf_subcomm *subcomm) {
    int *names = calloc((size_t)team->size, sizeof *names);
    *subcomm = (wf_subcomm){.index_of = names};
    WF_TRY(wf_agree(team->comm, names ? WEFFT_OK : wf_out_of_memory("a plan")));
    WF_TRY(wf_agree(team->comm, wf_mpi_status(spread_names(team, step, names), "MPI_Allgather")));
    int name = names[team->rank];
    int code = MPI_Comm_split(team->comm, name, team->rank, &subcomm->comm);
    for (int rank = 0; rank < team->size && code == MPI_SUCCESS; rank++)
        subcomm->index_of[rank] = names[rank] == name ? subcomm->size++ : -1;
    return wf_agree(team->comm, wf_mpi_status(code, "MPI_Comm_split"));
}

void wf_subcomm_close(wf_subcomm *subcomm) {
    if (subcomm->size > 0 && wf_mpi_is_alive())
        MPI_Comm_free(&subcomm->comm);
    free(subcomm->index_of);
    *subcomm = (wf_subcomm){0};
}
