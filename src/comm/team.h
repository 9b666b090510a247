/* The ranks of a plan: private communicators, which all plans over one communicator share. */
#ifndef WF_COMM_TEAM_H
#define WF_COMM_TEAM_H

#include <wefft.h>

/* Each live plan has its own tags: first_tag plus one of these. */
typedef enum { WF_TAG_HANDSHAKE, WF_TAG_DATA, WF_TAG_READY, WF_TAGS_PER_PLAN } wf_tag;

typedef struct wf_shared_comms wf_shared_comms;

/* Both communicators return their errors. A node is a machine, or under node_size part of one.
 * A local team is this process alone, without MPI: both are then MPI_COMM_NULL. */
typedef struct {
    MPI_Comm comm; /* ranks are the user's */
    int rank, size;
    int first_tag;
    MPI_Comm host_comm; /* the ranks on this machine */
    int host_rank, host_size;
    int node_size;
    const int *node_ranks; /* in `comm`, rising; this rank is among them */
    int run_size; /* if every node is a run of so many ranks; otherwise 0. The same on all ranks */
    wf_shared_comms *shared;
} wf_team;

/* Local: whether a team can be made of this communicator. */
wefft_status wf_check_comm(MPI_Comm comm);

/* Collective, over a communicator that has been checked. `team` is zeroed on failure. */
wefft_status wf_team_join(MPI_Comm user_comm, wf_team *team);

/* Makes a local team. `team` is zeroed on failure. */
wefft_status wf_team_make_local(wf_team *team);

static inline bool wf_team_is_local(const wf_team *team) {
    return team->comm == MPI_COMM_NULL;
}

/* Whether the team needs MPI, and that has been finalised. */
bool wf_team_has_lost_mpi(const wf_team *team);

/* Local. A copy that keeps the communicators alive until it is left too. It has no tags. */
wf_team wf_team_copy(const wf_team *team);

/* Something costly that all teams over one communicator share. It starts zeroed, and `release` is
 * called when the last of them leaves, before the communicators are freed. */
typedef struct {
    void *value;
    void (*release)(void *value);
} wf_attachment;

typedef enum {
    WF_ATTACHED_NCCL,
    WF_ATTACHED_NVSHMEM,
    WF_ATTACHED_IPC,
    WF_ATTACHED_DEVICE_MPI,
    WF_ATTACHMENTS
} wf_attachment_id;

wf_attachment *wf_team_attachment(const wf_team *team, wf_attachment_id id);

/* Local: whether every rank of `inner`, or of its node, is also one of `outer`'s. A local team
 * has no rank in common with another. */
bool wf_team_is_within(const wf_team *inner, const wf_team *outer);
bool wf_team_node_is_within(const wf_team *inner, const wf_team *outer);

/* Collective while MPI lives. Valid on a zeroed team. */
void wf_team_leave(wf_team *team);

/* Narrows the node to the ranks with this one's rank / node_size. 0 leaves it as it is. */
void wf_team_limit_node(wf_team *team, int node_size);

/* Where `rank` stands in node_ranks, or -1. */
int wf_team_node_index(const wf_team *team, int rank);

/* Collective over the team. Fills all[i] with the `bytes` that node_ranks[i] passed as `mine`. */
wefft_status wf_team_gather_node(const wf_team *team, const void *mine, int bytes, void *all);

/* Whether MPI is initialised and not yet finalised. */
bool wf_mpi_is_alive(void);

#endif
