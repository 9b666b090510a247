/* Finding the pool of a plan's ranks, and fitting its workspace to the plans that live. */
#include "pool.h"

#include <pthread.h>
#include <stdlib.h>
#include <string.h>
#include <sys/mman.h>
#include <unistd.h>

/* For fewer bytes, a workspace gives no pages back. */
enum { LEAST_SAVING = 4 << 20 };

/* All that tells this rank's plans apart. It has no padding. */
typedef struct {
    int64_t type, batch, in_place, threads, shape[WEFFT_MAX_DIMS], kind[WEFFT_MAX_DIMS];
    wefft_box box[2];
} plan_key;

typedef struct member {
    wefft_plan *plan;
    plan_key key;
    int references; /* on this rank */
    struct member *next;
} member;

struct pool {
    MPI_Group group;
    int users;
    pool *next;

    pthread_mutex_t turn; /* guards the rest */
    member *members;      /* the same on all ranks */
    void *workspace;
    size_t bytes;
    bool has_holes; /* the workspace has given pages back */
    bool is_closed;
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
    if (--shared->users == 0 && !shared->members) {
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

static void close_member(pool *shared, member **link) {
    member *gone = *link;
    *link = gone->next;
    wefft_plan_destroy(gone->plan);
    free(gone);
    if (!shared->members) {
        wefft_free(shared->workspace);
        shared->workspace = NULL;
    }
}

/* Closes the members that no rank of `comm` refers to, 64 at a time. */
static void close_unused(pool *shared, MPI_Comm comm) {
    for (member **link = &shared->members; *link;) {
        uint64_t used = 0;
        int count = 0;
        for (const member *each = *link; each && count < 64; each = each->next)
            used |= (uint64_t)(each->references > 0) << count++;
        MPI_Allreduce(MPI_IN_PLACE, &used, 1, MPI_UINT64_T, MPI_BOR, comm);
        for (int i = 0; i < count && *link; i++)
            if (used >> i & 1)
                link = &(*link)->next;
            else
                close_member(shared, link);
    }
}

static int close_at_finalize(MPI_Comm comm, int key, void *attribute, void *extra) {
    (void)comm, (void)key, (void)attribute, (void)extra;
    for (pool *each = pools, *next = NULL; each; each = next) {
        next = each->next;
        each->users++;
        each->is_closed = true;
        while (each->members)
            close_member(each, &each->members);
        drop_pool(each);
    }
    return MPI_SUCCESS;
}

/* MPI_Finalize first deletes the attributes of MPI_COMM_SELF, the newest first. */
static void watch_for_finalize(void) {
    int key = MPI_KEYVAL_INVALID;
    MPI_Comm_create_keyval(MPI_COMM_NULL_COPY_FN, close_at_finalize, &key, NULL);
    MPI_Comm_set_attr(MPI_COMM_SELF, key, NULL);
    MPI_Comm_free_keyval(&key);
}

static size_t bytes_needed(const pool *shared, int least_references) {
    size_t most = 0;
    for (const member *each = shared->members; each; each = each->next) {
        size_t bytes = wefft_plan_workspace_bytes(each->plan);
        if (each->references >= least_references && bytes > most)
            most = bytes;
    }
    return most;
}

/* The memory stays valid, and between runs it is the caller's, so no other rank needs to know. */
static void give_pages_back(pool *shared) {
    size_t kept = bytes_needed(shared, 1), page = (size_t)sysconf(_SC_PAGESIZE);
    if (!shared->workspace || shared->bytes < 2 * kept + LEAST_SAVING)
        return;
    kept += -((uintptr_t)shared->workspace + kept) % page;
    char *first = (char *)shared->workspace + kept;
    size_t bytes = (shared->bytes - kept) / page * page;
    if (madvise(first, bytes, MADV_REMOVE) != 0) /* the memory is private */
        madvise(first, bytes, MADV_DONTNEED);
    shared->has_holes = true;
}

/* The newest plan allocates. An older one whose transport cannot use that memory keeps what it has.
 */
static wefft_status renew_workspace(pool *shared) {
    size_t bytes = bytes_needed(shared, 0);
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
    shared->has_holes = false;
    return WEFFT_OK;
}

static wefft_status add_plan(pool *shared, MPI_Comm comm, const wefft_problem *problem,
                             const plan_key *key, wefft_plan **plan) {
    static pthread_once_t first_plan = PTHREAD_ONCE_INIT;
    member *added = malloc(sizeof *added);
    if (!added)
        wefft_refuse(WEFFT_NO_MEMORY, "there is no memory for a plan");
    wefft_status status = wefft_plan_create(comm, problem, plan);
    if (status != WEFFT_OK || !added) {
        free(added);
        return status;
    }
    pthread_once(&first_plan, watch_for_finalize);
    *added = (member){*plan, *key, 1, shared->members};
    shared->members = added;
    if (shared->has_holes ||
        wefft_plan_set_workspace(*plan, shared->workspace, shared->bytes) != WEFFT_OK)
        status = renew_workspace(shared);
    if (status != WEFFT_OK) {
        close_member(shared, &shared->members);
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
    pool *shared = user->shared;
    plan_key key = key_of(problem, settings.threads);
    member *equal = find_equal(shared, &key, comm);
    if (equal) {
        equal->references++;
        *plan = equal->plan;
    }
    close_unused(shared, comm);
    MPI_Allreduce(MPI_IN_PLACE, &shared->has_holes, 1, MPI_C_BOOL, MPI_LOR, comm);
    if (equal) {
        if (shared->has_holes)
            renew_workspace(shared); /* should that fail, the old one still serves */
        return WEFFT_OK;
    }
    for (bool is_low = settings.saves_memory;; is_low = true) {
        char options[64];
        snprintf(options, sizeof options, "workspace=given threads=%d memory=%s", settings.threads,
                 is_low ? "low" : "normal");
        wefft_problem given = *problem;
        given.options = options;
        wefft_status status = add_plan(shared, comm, &given, &key, plan);
        if (status != WEFFT_NO_MEMORY || is_low)
            return status;
    }
}

bool pool_is_closed(const pool_user *user) {
    return user->shared->is_closed;
}

void pool_drop_plan(const pool_user *user, const wefft_plan *plan) {
    if (!plan || pool_is_closed(user))
        return;
    pool *shared = user->shared;
    pthread_mutex_lock(&shared->turn);
    member *found = shared->members;
    while (found->plan != plan)
        found = found->next;
    found->references--;
    give_pages_back(shared);
    pthread_mutex_unlock(&shared->turn);
}
