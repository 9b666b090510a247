/* Finding the pool of a plan's ranks, and fitting its workspace to the plans that live. */
#include "pool.h"

#include <pthread.h>
#include <stdlib.h>
#include <string.h>

/* For fewer bytes, a workspace is not exchanged for a smaller one. */
enum { LEAST_SAVING = 4 << 20 };

/* All that tells this rank's plans apart. It has no padding. */
typedef struct {
    int64_t type, batch, in_place, threads, shape[WEFFT_MAX_DIMS], kind[WEFFT_MAX_DIMS];
    wefft_box box[2];
} plan_key;

typedef struct member {
    wefft_plan *plan;
    plan_key key;
    int references;
    size_t most_bytes; /* that any rank needs */
    struct member *next;
} member;

struct pool {
    MPI_Group group;
    int users;
    pool *next;

    pthread_mutex_t turn; /* guards the rest, which has the same history on all ranks */
    member *members;
    void *workspace;
    size_t bytes, most_bytes;
};

static pool *pools;
static pthread_mutex_t pools_lock = PTHREAD_MUTEX_INITIALIZER;

static bool has_mpi_ended(void) {
    int has_ended = 0;
    MPI_Finalized(&has_ended);
    return has_ended;
}

static bool is_same_group(MPI_Group a, MPI_Group b) {
    int likeness = MPI_UNEQUAL;
    MPI_Group_compare(a, b, &likeness);
    return likeness == MPI_IDENT;
}

static pool *take_pool(MPI_Comm comm) {
    MPI_Group group;
    MPI_Comm_group(comm, &group);
    pthread_mutex_lock(&pools_lock);
    pool *found = pools;
    while (found && !is_same_group(found->group, group))
        found = found->next;
    pool *made = found ? NULL : malloc(sizeof *made);
    if (made) {
        *made = (pool){group, .next = pools, .turn = PTHREAD_MUTEX_INITIALIZER};
        pools = found = made;
    } else {
        MPI_Group_free(&group);
    }
    if (found)
        found->users++;
    pthread_mutex_unlock(&pools_lock);
    return found;
}

static void drop_pool(pool *shared) {
    pthread_mutex_lock(&pools_lock);
    if (--shared->users == 0) {
        pool **link = &pools;
        while (*link != shared)
            link = &(*link)->next;
        *link = shared->next;
        if (!has_mpi_ended())
            MPI_Group_free(&shared->group);
        free(shared);
    }
    pthread_mutex_unlock(&pools_lock);
}

pool_user pool_join(MPI_Comm comm) {
    return (pool_user){take_pool(comm), MPI_COMM_NULL};
}

void pool_allow_threads(pool_user *user, MPI_Comm comm) {
    MPI_Comm_dup(comm, &user->turns);
}

static bool has_to_take_turns(const pool_user *user) {
    return user->turns != MPI_COMM_NULL && !has_mpi_ended();
}

void pool_leave(pool_user *user) {
    if (user->shared)
        drop_pool(user->shared);
    if (has_to_take_turns(user))
        MPI_Comm_free(&user->turns);
}

/* Rank 0 sets the order, among the turns that all ranks have asked for. */
void pool_begin_turn(const pool_user *user) {
    int rank = 0;
    if (has_to_take_turns(user)) {
        MPI_Comm_rank(user->turns, &rank);
        MPI_Barrier(user->turns);
    }
    if (rank == 0)
        pthread_mutex_lock(&user->shared->turn);
    if (has_to_take_turns(user))
        MPI_Barrier(user->turns);
    if (rank != 0)
        pthread_mutex_lock(&user->shared->turn);
}

/* Rank 0 must not offer the next turn before the others have taken this one. */
void pool_end_turn(const pool_user *user) {
    if (has_to_take_turns(user))
        MPI_Barrier(user->turns);
    pthread_mutex_unlock(&user->shared->turn);
}

static size_t most_bytes_needed(const pool *shared) {
    size_t most = 0;
    for (const member *each = shared->members; each; each = each->next)
        most = each->most_bytes > most ? each->most_bytes : most;
    return most;
}

/* The newest plan allocates. An older one whose transport cannot use that memory keeps what it has.
 */
static wefft_status renew_workspace(pool *shared) {
    size_t bytes = 0;
    for (const member *each = shared->members; each; each = each->next) {
        size_t needed = wefft_plan_workspace_bytes(each->plan);
        bytes = needed > bytes ? needed : bytes;
    }
    void *workspace = NULL;
    wefft_plan *newest = shared->members->plan;
    wefft_status status = wefft_allocate(newest, bytes, &workspace);
    if (status == WEFFT_OK)
        status = wefft_plan_set_workspace(newest, workspace, bytes);
    if (status != WEFFT_OK) {
        wefft_free(workspace);
        return status;
    }
    for (const member *older = shared->members->next; older; older = older->next)
        wefft_plan_set_workspace(older->plan, workspace, bytes);
    wefft_free(shared->workspace);
    shared->workspace = workspace;
    shared->bytes = bytes;
    shared->most_bytes = most_bytes_needed(shared);
    return WEFFT_OK;
}

static wefft_status add_plan(const pool_user *user, MPI_Comm comm, const wefft_problem *problem,
                             const plan_key *key, wefft_plan **plan) {
    pool *shared = user->shared;
    member *added = malloc(sizeof *added);
    if (!added)
        wefft_refuse(WEFFT_NO_MEMORY, "there is no memory for a plan");
    wefft_status status = wefft_plan_create(comm, problem, plan);
    if (status != WEFFT_OK || !added) {
        free(added);
        return status;
    }
    uint64_t bytes = wefft_plan_workspace_bytes(*plan);
    MPI_Allreduce(MPI_IN_PLACE, &bytes, 1, MPI_UINT64_T, MPI_MAX, comm);
    *added = (member){*plan, *key, 1, bytes, shared->members};
    shared->members = added;
    if (bytes > shared->most_bytes ||
        wefft_plan_set_workspace(*plan, shared->workspace, shared->bytes) != WEFFT_OK)
        status = renew_workspace(shared);
    if (status != WEFFT_OK) {
        pool_destroy_plan(user, *plan);
        *plan = NULL;
    }
    return status;
}

static plan_key key_of(const wefft_problem *problem, int threads) {
    plan_key key = {problem->type, problem->batch, problem->in_place, threads,
                    .box = {*problem->in, *problem->out}};
    for (int d = 0; d < problem->ndim; d++) {
        key.shape[d] = problem->shape[d];
        key.kind[d] = problem->kind[d];
    }
    return key;
}

/* A plan may be equal on some ranks only. */
static member *find_equal(const pool *shared, const plan_key *key, MPI_Comm comm) {
    if (!shared->members)
        return NULL;
    member *found = shared->members;
    int place = 0;
    for (; found && memcmp(&found->key, key, sizeof *key) != 0; found = found->next)
        place++;
    int extremes[2] = {place, -place};
    MPI_Allreduce(MPI_IN_PLACE, extremes, 2, MPI_INT, MPI_MAX, comm);
    return extremes[0] == -extremes[1] ? found : NULL;
}

wefft_status pool_create_plan(const pool_user *user, MPI_Comm comm, const wefft_problem *problem,
                              plan_settings settings, wefft_plan **plan) {
    plan_key key = key_of(problem, settings.threads);
    member *equal = find_equal(user->shared, &key, comm);
    if (equal) {
        equal->references++;
        *plan = equal->plan;
        return WEFFT_OK;
    }
    for (bool is_low = settings.saves_memory;; is_low = true) {
        char options[64];
        snprintf(options, sizeof options, "workspace=given threads=%d memory=%s", settings.threads,
                 is_low ? "low" : "normal");
        wefft_problem given = *problem;
        given.options = options;
        wefft_status status = add_plan(user, comm, &given, &key, plan);
        if (status != WEFFT_NO_MEMORY || is_low)
            return status;
    }
}

void pool_destroy_plan(const pool_user *user, wefft_plan *plan) {
    if (!plan)
        return;
    pool *shared = user->shared;
    member **link = &shared->members;
    while ((*link)->plan != plan)
        link = &(*link)->next;
    member *gone = *link;
    if (--gone->references > 0)
        return;
    *link = gone->next;
    free(gone);
    wefft_plan_destroy(plan);
    if (!shared->members) {
        wefft_free(shared->workspace);
        shared->workspace = NULL;
        shared->bytes = shared->most_bytes = 0;
    } else if (shared->most_bytes >= 2 * most_bytes_needed(shared) + LEAST_SAVING &&
               !has_mpi_ended()) {
        renew_workspace(shared);
    }
}
