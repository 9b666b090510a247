/* The ranks of a plan: private communicators, which all plans over one communicator share. */
#ifndef WF_COMM_TEAM_H
#define WF_COMM_TEAM_H

#include "comm/process.h"

/* Each live plan has its own tags: first_tag plus one of these. Those of handshakes go to the
 * communicator's calls in turn. */
typedef enum { WF_TAG_HANDSHAKE, WF_TAG_DATA, WF_TAG_READY, WF_TAGS_PER_PLAN } wf_tag;

/* MPI promises tags up to 32,767. Slot 0 is kept for wf_agree. */
enum { WF_TAG_COUNT = 32768, WF_TAG_SLOTS = WF_TAG_COUNT / WF_TAGS_PER_PLAN };

typedef struct wf_shared_comms wf_shared_comms;
typedef struct wf_sequence wf_sequence;

/* What the collective calls of a plan know of it. */
typedef struct {
    _Atomic int destroyer; /* a rank that has destroyed it, or -1 */
    int ndim;              /* for messages */
} wf_plan_state;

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
    wf_sequence *sequence; /* of the communicator's calls; NULL for one rank */
    wf_plan_state *plan;   /* NULL without tags */
} wf_team;

/* Local: whether a team can be made of this communicator. */
wefft_status wf_check_comm(MPI_Comm comm);

/* Local: whether a team has been made of this communicator, which has been checked. */
bool wf_comm_is_known(MPI_Comm user_comm);

/* Collective over a communicator that is not known yet. `team` has no tags, and is zeroed on
 * failure. */
wefft_status wf_team_join(MPI_Comm user_comm, wf_team *team);

/* Collective, with an agreed status. Makes the team that of a plan, which owns `state`. */
wefft_status wf_team_take_tags(wf_team *team, wf_plan_state *state);

/* Makes a local team. `team` is zeroed on failure. */
wefft_status wf_team_make_local(wf_team *team);

static inline bool wf_team_is_local(const wf_team *team) {
    return team->size == 1 && wf_comm_is_local(team->comm);
}

/* Whether the team needs MPI, and that has been finalised or belongs to a parent process. */
bool wf_team_has_lost_mpi(const wf_team *team);

/* Local. A copy that keeps the communicators alive until it is left too. It has no tags. */
wf_team wf_team_copy(const wf_team *team);

/* Something costly that all teams over one communicator share. It starts zeroed, and `release` is
 * called when the last of them leaves; it is then zeroed again. Without `release`, the value is
 * memory from malloc, and lasts as long as the communicator. Ranks that have released anything
 * alone may differ in which attachments they have, and release those alone too. */
typedef struct {
    void *value;
    void (*release)(void *value);
} wf_attachment;

typedef enum {
    WF_ATTACHED_NCCL,
    WF_ATTACHED_NCCL_FAILURE,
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

/* Collective. Whether all ranks have as many teams over the communicator. If not, what is the last
 * user of something here may not be so there. */
bool wf_team_counts_agree(const wf_team *team);

/* Collective while MPI lives. Valid on a zeroed team. */
void wf_team_leave(wf_team *team);

/* A communicator is left once the user has freed it and its last team has left, or in MPI_Finalize.
 * This rank then answers its calls, here, until all ranks have left it too. Returns whether no such
 * communicator remains. */
bool wf_comms_advance_leaving(void);

/* For MPI_Finalize: begins to leave all communicators. */
void wf_comms_leave_all(void);

/* Narrows the node to the ranks with this one's rank / node_size. 0 leaves it as it is. */
void wf_team_limit_node(wf_team *team, int node_size);

/* Where `rank` stands in node_ranks, or -1. */
int wf_team_node_index(const wf_team *team, int rank);

/* Collective over the team. Fills all[i] with the `bytes` that node_ranks[i] passed as `mine`. */
wefft_status wf_team_gather_node(const wf_team *team, const void *mine, int bytes, void *all);

#endif
