/* The ranks of a plan. MPICH has only 2,046 communicators, so the private ones hang on the user's
 * communicator as an attribute, and live as long as any of its plans. */
#include "comm/team.h"

#include "comm/agree.h"
#include "comm/collectives.h"
#include "core/error.h"

#include <pthread.h>
#include <stdlib.h>
#include <string.h>

/* MPI promises tags up to 32,767. Slot 0 is kept for wf_agree. */
enum { TAG_SLOTS = 32768 / WF_TAGS_PER_PLAN };

struct wf_shared_comms {
    MPI_Comm user_comm; /* MPI_COMM_NULL once the user has freed it */
    MPI_Comm comm, host_comm;
    int *host_ranks;
    int run_size;
    int team_count;
    wf_attachment attachments[WF_ATTACHMENTS];
    bool slot_is_taken[TAG_SLOTS];
};

static int attribute_key = MPI_KEYVAL_INVALID;

static int forget_user_comm(MPI_Comm comm, int key, void *attribute, void *extra) {
    (void)comm, (void)key, (void)extra;
    ((wf_shared_comms *)attribute)->user_comm = MPI_COMM_NULL;
    return MPI_SUCCESS;
}

static void create_attribute_key(void) {
    MPI_Comm_create_keyval(MPI_COMM_NULL_COPY_FN, forget_user_comm, &attribute_key, NULL);
}

bool wf_mpi_is_alive(void) {
    int has_begun = 0;
    int has_ended = 0;
    MPI_Initialized(&has_begun);
    MPI_Finalized(&has_ended);
    return has_begun && !has_ended;
}

bool wf_team_has_lost_mpi(const wf_team *team) {
    return !wf_team_is_local(team) && !wf_mpi_is_alive();
}

static void free_shared(wf_shared_comms *shared) {
    for (int id = 0; id < WF_ATTACHMENTS; id++)
        if (shared->attachments[id].release)
            shared->attachments[id].release(shared->attachments[id].value);
    if (shared->comm != MPI_COMM_NULL && wf_mpi_is_alive()) {
        if (shared->user_comm != MPI_COMM_NULL)
            MPI_Comm_delete_attr(shared->user_comm, attribute_key);
        if (shared->host_comm != MPI_COMM_NULL)
            MPI_Comm_free(&shared->host_comm);
        MPI_Comm_free(&shared->comm);
    }
    free(shared->host_ranks);
    free(shared);
}

/* The copy inherits the handler that returns errors, and the user's own is put back. */
static wefft_status duplicate(MPI_Comm user_comm, MPI_Comm *comm) {
    MPI_Errhandler handler = MPI_ERRHANDLER_NULL;
    MPI_Comm_get_errhandler(user_comm, &handler);
    MPI_Comm_set_errhandler(user_comm, MPI_ERRORS_RETURN);
    int code = MPI_Comm_dup(user_comm, comm);
    MPI_Comm_set_errhandler(user_comm, handler);
    MPI_Errhandler_free(&handler);
    return wf_mpi_status(code, "MPI_Comm_dup");
}

static wefft_status find_host_ranks(wf_shared_comms *shared) {
    int rank = 0;
    int host_size = 0;
    MPI_Comm_rank(shared->comm, &rank);
    int code = MPI_Comm_split_type(shared->comm, MPI_COMM_TYPE_SHARED, rank, MPI_INFO_NULL,
                                   &shared->host_comm);
    WF_TRY(wf_agree(shared->comm, wf_mpi_status(code, "MPI_Comm_split_type")));
    MPI_Comm_size(shared->host_comm, &host_size);
    shared->host_ranks = calloc((size_t)host_size, sizeof *shared->host_ranks);
    WF_TRY(wf_agree(shared->comm, shared->host_ranks ? WEFFT_OK : wf_out_of_memory("a plan")));
    WF_TRY(wf_agree(shared->comm,
                    wf_allgather(shared->host_comm, &rank, sizeof rank, shared->host_ranks)));
    bool is_run = shared->host_ranks[host_size - 1] - shared->host_ranks[0] == host_size - 1;
    int extremes[2] = {is_run ? host_size : 0, -host_size};
    WF_TRY(wf_allreduce(shared->comm, extremes, 2, MPI_INT, MPI_MIN));
    shared->run_size = extremes[0] == -extremes[1] ? host_size : 0;
    return WEFFT_OK;
}

static wefft_status make_shared(MPI_Comm user_comm, wf_shared_comms **made) {
    MPI_Comm comm = MPI_COMM_NULL;
    WF_TRY(duplicate(user_comm, &comm));
    wf_shared_comms *shared = calloc(1, sizeof *shared);
    wefft_status status = wf_agree(comm, shared ? WEFFT_OK : wf_out_of_memory("a plan"));
    if (!shared) {
        MPI_Comm_free(&comm);
        return status;
    }
    shared->comm = comm;
    shared->user_comm = shared->host_comm = MPI_COMM_NULL;
    if (status == WEFFT_OK)
        status = find_host_ranks(shared);
    if (status != WEFFT_OK) {
        free_shared(shared);
        return status;
    }
    shared->user_comm = user_comm;
    MPI_Comm_set_attr(user_comm, attribute_key, shared);
    *made = shared;
    return WEFFT_OK;
}

wefft_status wf_check_comm(MPI_Comm comm) {
    if (!wf_mpi_is_alive())
        return wf_fail(WEFFT_INVALID, "a plan is made after MPI_Init and before MPI_Finalize");
    if (comm == MPI_COMM_NULL)
        return wf_fail(WEFFT_INVALID, "the communicator is MPI_COMM_NULL");
    int is_inter = 0;
    MPI_Comm_test_inter(comm, &is_inter);
    return is_inter ? wf_fail(WEFFT_INVALID, "the communicator is an intercommunicator") : WEFFT_OK;
}

wefft_status wf_team_join(MPI_Comm user_comm, wf_team *team) {
    static pthread_once_t key_once = PTHREAD_ONCE_INIT;
    *team = (wf_team){0};
    pthread_once(&key_once, create_attribute_key);
    wf_shared_comms *shared = NULL;
    int is_found = 0;
    MPI_Comm_get_attr(user_comm, attribute_key, &shared, &is_found);
    if (!is_found)
        WF_TRY(make_shared(user_comm, &shared));
    int slot = 1;
    while (slot < TAG_SLOTS && shared->slot_is_taken[slot])
        slot++;
    if (slot == TAG_SLOTS)
        return wf_fail(WEFFT_UNSUPPORTED, "a communicator can have at most %d live plans",
                       slot - 1);
    shared->slot_is_taken[slot] = true;
    shared->team_count++;
    *team = (wf_team){.comm = shared->comm,
                      .first_tag = slot * WF_TAGS_PER_PLAN,
                      .host_comm = shared->host_comm,
                      .node_ranks = shared->host_ranks,
                      .run_size = shared->run_size,
                      .shared = shared};
    MPI_Comm_rank(team->comm, &team->rank);
    MPI_Comm_size(team->comm, &team->size);
    MPI_Comm_rank(team->host_comm, &team->host_rank);
    MPI_Comm_size(team->host_comm, &team->host_size);
    team->node_size = team->host_size;
    return WEFFT_OK;
}

wefft_status wf_team_make_local(wf_team *team) {
    static const int only_rank = 0;
    *team = (wf_team){0};
    wf_shared_comms *shared = calloc(1, sizeof *shared);
    if (!shared)
        return wf_out_of_memory("a plan");
    shared->user_comm = shared->comm = shared->host_comm = MPI_COMM_NULL;
    shared->team_count = 1;
    *team = (wf_team){.comm = MPI_COMM_NULL,
                      .size = 1,
                      .host_comm = MPI_COMM_NULL,
                      .host_size = 1,
                      .node_size = 1,
                      .node_ranks = &only_rank,
                      .run_size = 1,
                      .shared = shared};
    return WEFFT_OK;
}

wf_team wf_team_copy(const wf_team *team) {
    wf_team copy = *team;
    copy.first_tag = 0;
    copy.shared->team_count++;
    return copy;
}

wf_attachment *wf_team_attachment(const wf_team *team, wf_attachment_id id) {
    return &team->shared->attachments[id];
}

static MPI_Group node_group(const wf_team *team) {
    MPI_Group all = MPI_GROUP_NULL;
    MPI_Group node = MPI_GROUP_NULL;
    MPI_Comm_group(team->comm, &all);
    MPI_Group_incl(all, team->node_size, team->node_ranks, &node);
    MPI_Group_free(&all);
    return node;
}

/* Frees both groups. */
static bool is_subgroup(MPI_Group inner, MPI_Group outer) {
    MPI_Group both = MPI_GROUP_NULL;
    int outer_size = 0;
    int both_size = 0;
    MPI_Group_union(outer, inner, &both);
    MPI_Group_size(outer, &outer_size);
    MPI_Group_size(both, &both_size);
    MPI_Group_free(&inner);
    MPI_Group_free(&outer);
    MPI_Group_free(&both);
    return both_size == outer_size;
}

bool wf_team_is_within(const wf_team *inner, const wf_team *outer) {
    if (inner->shared == outer->shared)
        return true;
    if (wf_team_is_local(inner) || wf_team_is_local(outer))
        return false;
    MPI_Group groups[2] = {MPI_GROUP_NULL, MPI_GROUP_NULL};
    MPI_Comm_group(inner->comm, &groups[0]);
    MPI_Comm_group(outer->comm, &groups[1]);
    return is_subgroup(groups[0], groups[1]);
}

bool wf_team_node_is_within(const wf_team *inner, const wf_team *outer) {
    if (inner->node_ranks == outer->node_ranks)
        return inner->node_size <= outer->node_size;
    if (wf_team_is_local(inner) || wf_team_is_local(outer))
        return false;
    return is_subgroup(node_group(inner), node_group(outer));
}

void wf_team_leave(wf_team *team) {
    wf_shared_comms *shared = team->shared;
    if (!shared)
        return;
    shared->slot_is_taken[team->first_tag / WF_TAGS_PER_PLAN] = false;
    if (--shared->team_count == 0)
        free_shared(shared);
    *team = (wf_team){0};
}

void wf_team_limit_node(wf_team *team, int node_size) {
    if (node_size == 0)
        return;
    if (team->run_size % node_size == 0 && team->run_size > 0)
        team->run_size = node_size;
    else if (node_size < team->size && (team->run_size == 0 || node_size % team->run_size != 0))
        team->run_size = 0;
    int node = team->rank / node_size;
    while (team->node_ranks[0] / node_size != node) {
        team->node_ranks++;
        team->node_size--;
    }
    while (team->node_ranks[team->node_size - 1] / node_size != node)
        team->node_size--;
}

int wf_team_node_index(const wf_team *team, int rank) {
    int low = 0;
    for (int high = team->node_size - 1; low < high;) {
        int middle = (low + high) / 2;
        if (team->node_ranks[middle] < rank)
            low = middle + 1;
        else
            high = middle;
    }
    return team->node_ranks[low] == rank ? low : -1;
}

wefft_status wf_team_gather_node(const wf_team *team, const void *mine, int bytes, void *all) {
    if (team->size == 1)
        return wf_allgather(team->host_comm, mine, bytes, all);
    size_t each = (size_t)bytes;
    char *host = malloc((size_t)team->host_size * each);
    wefft_status status = wf_agree(team->comm, host ? WEFFT_OK : wf_out_of_memory("a plan"));
    if (status == WEFFT_OK)
        status = wf_allgather(team->host_comm, mine, bytes, host);
    if (status == WEFFT_OK)
        memcpy(all, host + (size_t)(team->node_ranks - team->shared->host_ranks) * each,
               (size_t)team->node_size * each);
    free(host);
    return status;
}
