/* The ranks of a plan. MPICH has only 2,046 communicators, so the private ones hang on the user's
 * communicator as an attribute. They outlive its plans, so that a rank can still tell the others
 * when it leaves. */
#include "comm/team.h"

#include "comm/agree.h"
#include "comm/calls.h"
#include "comm/collectives.h"
#include "core/error.h"

#include <pthread.h>
#include <stdlib.h>
#include <string.h>

struct wf_shared_comms {
    MPI_Comm user_comm; /* MPI_COMM_NULL once the user has freed it */
    MPI_Comm comm, host_comm;
    wf_sequence *sequence;
    int *host_ranks;
    int run_size;
    int team_count;
    bool has_released_alone;
    wf_call leaves_by;
    wf_shared_comms *next;
    wf_attachment attachments[WF_ATTACHMENTS];
    bool slot_is_taken[WF_TAG_SLOTS];
};

static int attribute_key = MPI_KEYVAL_INVALID;

/* Those that have a sequence. MPI may hold a lock of its own while it deletes an attribute, so it
 * is never called under this one. A forked child uses neither list. */
static wf_shared_comms *in_use, *being_left;
static pthread_mutex_t lock = PTHREAD_MUTEX_INITIALIZER;

static void push(wf_shared_comms **list, wf_shared_comms *shared) {
    pthread_mutex_lock(&lock);
    shared->next = *list;
    *list = shared;
    pthread_mutex_unlock(&lock);
}

static wf_shared_comms *take_all(wf_shared_comms **list) {
    pthread_mutex_lock(&lock);
    wf_shared_comms *first = *list;
    *list = NULL;
    pthread_mutex_unlock(&lock);
    return first;
}

/* Returns whether it was in use. */
static bool take_from_use(wf_shared_comms *shared) {
    pthread_mutex_lock(&lock);
    wf_shared_comms **link = &in_use;
    while (*link && *link != shared)
        link = &(*link)->next;
    bool is_found = *link;
    if (is_found)
        *link = shared->next;
    pthread_mutex_unlock(&lock);
    return is_found;
}

bool wf_team_has_lost_mpi(const wf_team *team) {
    return !wf_team_is_local(team) && !wf_mpi_is_alive();
}

static void free_shared(wf_shared_comms *shared) {
    MPI_Comm user_comm = shared->user_comm;
    shared->user_comm = MPI_COMM_NULL;
    if (shared->comm != MPI_COMM_NULL && wf_mpi_is_running()) {
        if (user_comm != MPI_COMM_NULL)
            MPI_Comm_delete_attr(user_comm, attribute_key);
        if (shared->host_comm != MPI_COMM_NULL)
            MPI_Comm_free(&shared->host_comm);
        MPI_Comm_free(&shared->comm);
    }
    for (int id = 0; id < WF_ATTACHMENTS; id++)
        free(shared->attachments[id].value);
    wf_sequence_free(shared->sequence);
    free(shared->host_ranks);
    free(shared);
}

bool wf_comms_advance_leaving(void) {
    bool are_all_left = true;
    for (wf_shared_comms *each = take_all(&being_left), *next = NULL; each; each = next) {
        next = each->next;
        if (!wf_sequence_leave(each->sequence, each->leaves_by)) {
            are_all_left = false;
            push(&being_left, each);
        } else if (each->team_count == 0) {
            free_shared(each);
        }
    }
    return are_all_left;
}

static void begin_leaving(wf_shared_comms *shared, wf_call call) {
    shared->leaves_by = call;
    push(&being_left, shared);
}

void wf_comms_leave_all(void) {
    for (wf_shared_comms *each = take_all(&in_use), *next = NULL; each; each = next) {
        next = each->next;
        begin_leaving(each, WF_FINALIZES);
    }
}

/* Of communicators that neither a team nor the user has. The user's MPI_Comm_free need not wait for
 * other ranks, so neither does this. */
static void retire(wf_shared_comms *shared) {
    if (shared->sequence && !wf_mpi_is_inherited() && take_from_use(shared)) {
        begin_leaving(shared, WF_FREES_COMM);
        wf_comms_advance_leaving();
    } else {
        free_shared(shared);
    }
}

static int forget_user_comm(MPI_Comm comm, int key, void *attribute, void *extra) {
    (void)comm, (void)key, (void)extra;
    wf_shared_comms *shared = attribute;
    bool was_users = shared->user_comm != MPI_COMM_NULL;
    shared->user_comm = MPI_COMM_NULL;
    if (was_users && shared->team_count == 0)
        retire(shared);
    return MPI_SUCCESS;
}

static void create_attribute_key(void) {
    MPI_Comm_create_keyval(MPI_COMM_NULL_COPY_FN, forget_user_comm, &attribute_key, NULL);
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

static wefft_status begin_sequence(wf_shared_comms *shared) {
    int size = 0;
    MPI_Comm_size(shared->comm, &size);
    if (size == 1)
        return WEFFT_OK;
    shared->sequence = wf_sequence_create(shared->comm);
    return wf_agree(shared->comm, shared->sequence ? WEFFT_OK : wf_out_of_memory("a plan"));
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
    if (status == WEFFT_OK)
        status = begin_sequence(shared);
    if (status != WEFFT_OK) {
        free_shared(shared);
        return status;
    }
    shared->user_comm = user_comm;
    MPI_Comm_set_attr(user_comm, attribute_key, shared);
    if (shared->sequence)
        push(&in_use, shared);
    *made = shared;
    return WEFFT_OK;
}

wefft_status wf_check_comm(MPI_Comm comm) {
    if (wf_mpi_is_inherited())
        return wf_fail(WEFFT_INVALID, "a forked process cannot use its parent's MPI; it can make "
                                      "plans with wefft_plan_create_local");
    if (!wf_mpi_is_alive())
        return wf_fail(WEFFT_INVALID, "a plan is made after MPI_Init and before MPI_Finalize");
    if (comm == MPI_COMM_NULL)
        return wf_fail(WEFFT_INVALID, "the communicator is MPI_COMM_NULL");
    int is_inter = 0;
    MPI_Comm_test_inter(comm, &is_inter);
    return is_inter ? wf_fail(WEFFT_INVALID, "the communicator is an intercommunicator") : WEFFT_OK;
}

static wf_shared_comms *find_shared(MPI_Comm user_comm) {
    static pthread_once_t key_once = PTHREAD_ONCE_INIT;
    pthread_once(&key_once, create_attribute_key);
    wf_shared_comms *shared = NULL;
    int is_found = 0;
    MPI_Comm_get_attr(user_comm, attribute_key, &shared, &is_found);
    return is_found ? shared : NULL;
}

bool wf_comm_is_known(MPI_Comm user_comm) {
    return find_shared(user_comm);
}

wefft_status wf_team_join(MPI_Comm user_comm, wf_team *team) {
    *team = (wf_team){0};
    wf_mpi_watch_forks();
    wf_shared_comms *shared = find_shared(user_comm);
    bool is_new = !shared;
    if (is_new)
        WF_TRY(make_shared(user_comm, &shared));
    shared->team_count++;
    *team = (wf_team){.comm = shared->comm,
                      .host_comm = shared->host_comm,
                      .node_ranks = shared->host_ranks,
                      .run_size = shared->run_size,
                      .shared = shared,
                      .sequence = shared->sequence};
    MPI_Comm_rank(team->comm, &team->rank);
    MPI_Comm_size(team->comm, &team->size);
    MPI_Comm_rank(team->host_comm, &team->host_rank);
    MPI_Comm_size(team->host_comm, &team->host_size);
    team->node_size = team->host_size;
    if (is_new)
        wf_sequence_open_offers(team);
    return WEFFT_OK;
}

/* The ranks differ in their free slots where only some have destroyed a plan. */
wefft_status wf_team_take_tags(wf_team *team, wf_plan_state *state) {
    bool *is_taken = team->shared->slot_is_taken;
    int slot = 1;
    for (bool is_agreed = false; !is_agreed;) {
        while (slot < WF_TAG_SLOTS && is_taken[slot])
            slot++;
        int extremes[2] = {slot, -slot};
        WF_TRY(wf_allreduce(team->comm, extremes, 2, MPI_INT, MPI_MAX));
        slot = extremes[0];
        is_agreed = slot == -extremes[1];
    }
    if (slot == WF_TAG_SLOTS)
        return wf_fail(WEFFT_UNSUPPORTED, "a communicator can have at most %d live plans",
                       slot - 1);
    is_taken[slot] = true;
    team->first_tag = slot * WF_TAGS_PER_PLAN;
    team->plan = state;
    state->destroyer = -1;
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
    copy.plan = NULL;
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

bool wf_team_counts_agree(const wf_team *team) {
    int extremes[2] = {team->shared->team_count, -team->shared->team_count};
    return wf_allreduce(team->comm, extremes, 2, MPI_INT, MPI_MAX) == WEFFT_OK &&
           extremes[0] == -extremes[1];
}

static void release_attachments(wf_shared_comms *shared) {
    bool turns_alone = shared->has_released_alone && wf_mpi_is_alive();
    if (turns_alone)
        wf_mpi_set_alone(true);
    for (int id = 0; id < WF_ATTACHMENTS; id++) {
        wf_attachment *each = &shared->attachments[id];
        if (each->release) {
            each->release(each->value);
            *each = (wf_attachment){0};
        }
    }
    if (turns_alone)
        wf_mpi_set_alone(false);
}

void wf_team_leave(wf_team *team) {
    wf_shared_comms *shared = team->shared;
    if (!shared)
        return;
    shared->slot_is_taken[team->first_tag / WF_TAGS_PER_PLAN] = false;
    *team = (wf_team){0};
    shared->has_released_alone |= shared->sequence && !wf_mpi_is_alive();
    if (--shared->team_count > 0)
        return;
    release_attachments(shared);
    if (!shared->sequence || shared->user_comm == MPI_COMM_NULL || !wf_mpi_is_running())
        retire(shared);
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
