/* Allocations. Device memory has no room for a header, so they are kept in a list. */
#include "transport/allocation.h"

#include "comm/agree.h"
#include "comm/collectives.h"
#include "core/clock.h"
#include "core/error.h"
#include "core/fork_locks.h"
#include "core/pages.h"
#include "core/room.h"

#include <errno.h>
#include <pthread.h>
#include <stdlib.h>
#include <string.h>
#include <sys/random.h>

static wf_allocation *allocations;
WF_FORK_SAFE_MUTEX(lock);

static wefft_status begin(wf_allocation *made, const wf_team *team, bool is_plain, size_t bytes) {
    if (!made)
        return wf_out_of_memory("an allocation");
    if (bytes > PTRDIFF_MAX / 2)
        return wf_fail(WEFFT_NO_MEMORY, "out of memory: %zu bytes cannot be addressed", bytes);
    if (is_plain)
        return WEFFT_OK;
    if (getentropy(&made->identity, sizeof made->identity) != 0)
        return wf_fail(WEFFT_FAILED, "cannot name an allocation: %s", strerror(errno));
    made->mappings = calloc((size_t)team->node_size, sizeof *made->mappings);
    return made->mappings ? WEFFT_OK : wf_out_of_memory("an allocation");
}

/* Collective over the machine, before any rank has taken its share. A limit may be a whole job's,
 * or one rank's. */
static wefft_status check_room(const wf_team *team, size_t bytes, const char *purpose) {
    double mine = (double)bytes;
    double all = mine;
    WF_TRY(wf_allreduce(team->host_comm, &all, 1, MPI_DOUBLE, MPI_SUM));
    if (all < WF_LEAST_CHECKED_BYTES)
        return WEFFT_OK;
    wf_memory_limit limit = wf_find_memory_limit();
    int64_t ends[2] = {limit.identity, -limit.identity};
    WF_TRY(wf_allreduce(team->host_comm, ends, 2, MPI_INT64_T, MPI_MAX));
    if (team->host_rank == 0)
        WF_TRY(wf_check_machine_room(all, purpose));
    return wf_check_limit(limit, ends[0] == -ends[1] ? all : mine, purpose);
}

/* No peer maps one rank's host memory, so it need not be shared with a forked child either. */
static bool is_private(const wf_allocation *allocation) {
    return !allocation->allocator ||
           (allocation->team.size == 1 && allocation->platform->uses_host_memory);
}

static wefft_status take_memory(wf_allocation *made, const wf_team *team, void *context,
                                const wf_allocator *allocator, size_t bytes) {
    if (!allocator)
        return wf_agree(team->comm, made->platform->allocate(context, bytes, &made->memory));
    WF_TRY(
        wf_agree(team->comm, wf_broadcast(team->comm, &made->identity, sizeof made->identity, 0)));
    made->allocator = allocator;
    made->team = wf_team_copy(team);
    if (!is_private(made))
        return allocator->allocate(made, context, bytes);
    WF_TRY(made->platform->allocate(context, bytes, &made->memory));
    made->mappings[0] = made->memory.address;
    return WEFFT_OK;
}

/* Pages count as taken only once they are touched, and the next check has to see them. */
static wefft_status touch(wf_allocation *made, const wf_team *team) {
    double start = wf_seconds();
    wf_pages_touch(made->memory.address, made->memory.bytes);
    wefft_status status = wf_agree(team->comm, WEFFT_OK);
    made->paging_seconds = wf_seconds() - start;
    return status;
}

static void destroy(wf_allocation *allocation) {
    if (!is_private(allocation))
        allocation->allocator->release(allocation);
    else if (allocation->memory.address)
        allocation->platform->release(&allocation->memory);
    wf_team_leave(&allocation->team);
    free(allocation->mappings);
    free(allocation);
}

wefft_status wf_allocate(const wf_team *team, const wf_platform *platform, void *context,
                         const wf_allocator *allocator, size_t bytes, const char *purpose,
                         wf_allocation **allocation) {
    *allocation = NULL;
    wf_allocation *made = malloc(sizeof *made);
    if (made)
        *made =
            (wf_allocation){.platform = platform, .is_local = wf_team_is_local(team), .holders = 1};
    wefft_status status = wf_agree(team->comm, begin(made, team, !allocator, bytes));
    if (!made)
        return status;
    if (status == WEFFT_OK && platform->uses_host_memory)
        status = wf_agree(team->comm, check_room(team, bytes, purpose));
    if (status == WEFFT_OK)
        status = take_memory(made, team, context, allocator, bytes > 0 ? bytes : 1);
    if (status == WEFFT_OK && platform->uses_host_memory)
        status = touch(made, team);
    if (status != WEFFT_OK) {
        destroy(made);
        return status;
    }
    pthread_mutex_lock(&lock);
    made->next = allocations;
    *allocation = allocations = made;
    pthread_mutex_unlock(&lock);
    return WEFFT_OK;
}

static bool holds(const wf_memory *memory, const void *address, size_t bytes) {
    uintptr_t offset = (uintptr_t)address - (uintptr_t)memory->address;
    return offset < memory->bytes && bytes <= memory->bytes - offset;
}

wf_allocation *wf_allocation_at(const void *address, size_t bytes) {
    pthread_mutex_lock(&lock);
    wf_allocation *found = allocations;
    while (found && !holds(&found->memory, address, bytes))
        found = found->next;
    pthread_mutex_unlock(&lock);
    return found;
}

wf_allocation *wf_allocation_named(uint64_t identity) {
    pthread_mutex_lock(&lock);
    wf_allocation *found = identity ? allocations : NULL;
    while (found && found->identity != identity)
        found = found->next;
    pthread_mutex_unlock(&lock);
    return found;
}

void wf_allocation_hold(wf_allocation *allocation) {
    pthread_mutex_lock(&lock);
    allocation->holders++;
    pthread_mutex_unlock(&lock);
}

void wf_allocation_drop(wf_allocation *allocation) {
    if (!allocation)
        return;
    pthread_mutex_lock(&lock);
    bool is_last = --allocation->holders == 0;
    wf_allocation **link = &allocations;
    while (*link != allocation)
        link = &(*link)->next;
    if (is_last)
        *link = allocation->next;
    pthread_mutex_unlock(&lock);
    if (is_last)
        destroy(allocation);
}

wf_place wf_place_of(const wf_allocation *allocation, const void *address) {
    return (wf_place){allocation->identity + (uint64_t)allocation->team.rank,
                      (const char *)address - (const char *)allocation->memory.address};
}

static char *address_in(const wf_allocation *allocation, wf_place place) {
    uint64_t rank = place.identity - allocation->identity;
    if (rank >= (uint64_t)allocation->team.size)
        return NULL;
    return allocation->mappings[wf_team_node_index(&allocation->team, (int)rank)] + place.offset;
}

char *wf_address_of(wf_place place, const wf_allocation *likely) {
    char *address = likely ? address_in(likely, place) : NULL;
    if (address)
        return address;
    pthread_mutex_lock(&lock);
    for (const wf_allocation *each = allocations; each && !address; each = each->next)
        address = address_in(each, place);
    pthread_mutex_unlock(&lock);
    return address;
}
