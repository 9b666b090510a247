/* Workspaces that users supply, or that plans share. */
#include "api/workspace.h"

#include "comm/agree.h"
#include "comm/collectives.h"
#include "core/fork_locks.h"

#include <pthread.h>
#include <stdlib.h>
#include <string.h>

/* The plans whose workspace another may have too. */
static wefft_plan *sharers;
WF_FORK_SAFE_MUTEX(lock);

static void add_sharer(wefft_plan *plan) {
    pthread_mutex_lock(&lock);
    if (!plan->is_sharer) {
        plan->is_sharer = true;
        plan->next_sharer = sharers;
        sharers = plan;
    }
    pthread_mutex_unlock(&lock);
}

static bool have_common_workspace(const wefft_plan *a, const wefft_plan *b) {
    uintptr_t first = (uintptr_t)a->instance.runner.setup.workspace;
    uintptr_t second = (uintptr_t)b->instance.runner.setup.workspace;
    return a != b && first && second && first < second + wf_instance_needs(&b->instance) &&
           second < first + wf_instance_needs(&a->instance);
}

void wf_forget_sharer(wefft_plan *plan) {
    if (!plan->is_sharer)
        return;
    pthread_mutex_lock(&lock);
    wefft_plan **link = &sharers;
    while (*link != plan)
        link = &(*link)->next_sharer;
    *link = plan->next_sharer;
    pthread_mutex_unlock(&lock);
}

wefft_status wf_claim_workspace(wefft_plan *plan) {
    const wf_instance *instance = &plan->instance;
    if (!instance->runner.binding.has_workspace)
        return wf_fail(WEFFT_INVALID, "the plan has no workspace: under workspace=given, call "
                                      "wefft_plan_set_workspace or wefft_plan_share_workspace");
    WF_TRY(wf_reference_check(&instance->reference));
    const wf_allocation *allocation = instance->runner.binding.allocation;
    if (wf_mpi_is_inherited() && allocation &&
        allocation->team.size > 1) /* the parent maps it too */
        WF_TRY(wf_bind_own_workspace(&plan->instance));
    if (!plan->is_sharer)
        return WEFFT_OK;
    wefft_status status = WEFFT_OK;
    pthread_mutex_lock(&lock);
    for (const wefft_plan *other = sharers; other && status == WEFFT_OK;
         other = other->next_sharer) {
        if (!have_common_workspace(plan, other))
            continue;
        if (other->pending.runner)
            status = wf_fail(WEFFT_BUSY, "a plan with the same workspace has a run in flight");
        else if (instance->platform->follow)
            status = instance->platform->follow(instance->context, other->instance.context);
    }
    pthread_mutex_unlock(&lock);
    return status;
}

/* The program may have asked for just such a transport, and been overruled. */
static wefft_status refuse_unreachable(const char *role) {
    const char *environment = getenv("WEFFT_OPTIONS");
    bool is_overruled = environment && strcasestr(environment, "transport");
    return wf_fail(WEFFT_INVALID,
                   "other ranks cannot reach the %s: take it from wefft_allocate, with this plan, "
                   "or choose a transport that only sends messages (transport=mpi)%s",
                   role, is_overruled ? " in WEFFT_OPTIONS, which overrides the program's" : "");
}

wefft_status wf_check_reachable(const wf_instance *instance, const wf_allocation *allocation,
                                const char *role) {
    const wf_transport *owner = wf_memory_owner(instance->runner.transports);
    if (allocation && allocation->platform != instance->platform)
        return wf_fail(WEFFT_INVALID, "the %s was allocated for another platform", role);
    if (!owner || !owner->needs_allocator)
        return WEFFT_OK;
    if (!allocation || allocation->allocator != owner->allocator)
        return refuse_unreachable(role);
    if (!wf_team_node_is_within(&instance->team, &allocation->team))
        return wf_fail(WEFFT_INVALID,
                       "the %s was allocated without some of this node's ranks: take it from "
                       "wefft_allocate, with this plan",
                       role);
    return WEFFT_OK;
}

/* The slack lets it begin at any address. */
static size_t bytes_to_supply(const wefft_plan *plan) {
    return wf_instance_needs(&plan->instance) + WF_SCRATCH_ALIGNMENT;
}

size_t wefft_plan_workspace_bytes(const wefft_plan *plan) {
    if (!plan)
        return 0;
    return plan->instance.global.options.has_given_workspace
               ? bytes_to_supply(plan)
               : wf_instance_holdings(&plan->instance);
}

typedef struct {
    char *address; /* aligned */
    size_t bytes;
    const wf_allocation *allocation;
} offer;

static wefft_status check_offer(const wefft_plan *plan, const offer *memory) {
    const wf_instance *instance = &plan->instance;
    WF_REQUIRE_IDLE(plan);
    if (!instance->global.options.has_given_workspace)
        return wf_fail(WEFFT_INVALID, "the plan has a workspace of its own; to supply one, make it "
                                      "with the option workspace=given");
    WF_TRY(wf_check_reachable(instance, memory->allocation, "workspace"));
    if (!instance->platform->check_array)
        return WEFFT_OK;
    return instance->platform->check_array(instance->context, memory->address,
                                           wf_instance_needs(instance), "workspace");
}

static wefft_status check_symmetry(const wefft_plan *plan, const offer *memory) {
    const wf_transport *messages = plan->instance.runner.transports.of_sort[WF_MESSAGES];
    if (!messages || !messages->is_symmetric || !memory->allocation)
        return WEFFT_OK;
    wf_place mine = wf_place_of(memory->allocation, memory->address);
    mine.identity = memory->allocation->identity;
    wf_place first = mine;
    MPI_Comm comm = plan->request.team.comm;
    WF_TRY(wf_broadcast(comm, &first, sizeof first, 0));
    bool is_same = mine.identity == first.identity && mine.offset == first.offset;
    return wf_agree(comm, is_same ? WEFFT_OK
                                  : wf_fail(WEFFT_INVALID,
                                            "this transport needs the workspace at the same offset "
                                            "of the same allocation on all ranks"));
}

/* A refused offer leaves the plan as it was. */
static wefft_status take_offer(wefft_plan *plan, const offer *memory, wefft_status status) {
    WF_TRY(wf_check_plan(plan, WF_TAKES_WORKSPACE, "take a workspace"));
    WF_TRY(wf_open_call(plan, WF_TAKES_WORKSPACE, status));
    wf_enter(plan);
    status = wf_agree(plan->request.team.comm, check_offer(plan, memory));
    if (status == WEFFT_OK)
        status = check_symmetry(plan, memory);
    if (status == WEFFT_OK)
        status = wf_instance_bind_workspace(&plan->instance, memory->address, memory->bytes,
                                            memory->allocation);
    if (status == WEFFT_OK)
        add_sharer(plan);
    wf_leave(plan);
    return status;
}

static wefft_status check_supply(const wefft_plan *plan, const void *memory, size_t bytes) {
    if (!plan->instance.global.options.has_given_workspace)
        return WEFFT_OK; /* check_offer names the first fault */
    if (!memory)
        return wf_fail(WEFFT_INVALID, "the workspace is NULL");
    if (bytes < bytes_to_supply(plan))
        return wf_fail(WEFFT_INVALID, "the workspace is too small: it has %zu bytes, and needs %zu",
                       bytes, bytes_to_supply(plan));
    if (wf_allocation_at(memory, 0) && !wf_allocation_at(memory, bytes))
        return wf_fail(WEFFT_INVALID, "the workspace's %zu bytes run past its allocation", bytes);
    return WEFFT_OK;
}

wefft_status wefft_plan_set_workspace(wefft_plan *plan, void *memory, size_t bytes) {
    wefft_status status = wf_take_refusal();
    WF_REQUIRE_PLAN(plan);
    size_t skipped = -(uintptr_t)memory % WF_SCRATCH_ALIGNMENT;
    char *aligned = memory ? (char *)memory + skipped : NULL;
    offer supplied = {aligned, bytes - skipped, wf_allocation_at(memory, bytes)};
    return take_offer(plan, &supplied,
                      status == WEFFT_OK ? check_supply(plan, memory, bytes) : status);
}

static wefft_status find_offer(const wefft_plan *plan, const wefft_plan *other, offer *memory) {
    if (!other || !other->instance.runner.binding.has_workspace)
        return wf_fail(WEFFT_INVALID, "the other plan %s", other ? "has no workspace" : "is NULL");
    WF_TRY(wf_reference_check(&other->instance.reference));
    const wf_workspace_binding *binding = &other->instance.runner.binding;
    *memory = (offer){binding->workspace, other->instance.workspace_bytes, binding->allocation};
    size_t needed = wf_instance_needs(&plan->instance);
    if (other->instance.platform != plan->instance.platform)
        return wf_fail(WEFFT_INVALID, "the other plan's workspace is on another platform");
    if (memory->bytes < needed)
        return wf_fail(WEFFT_INVALID,
                       "the other plan's workspace is too small: it has %zu bytes, and needs %zu",
                       memory->bytes, needed);
    return WEFFT_OK;
}

wefft_status wefft_plan_share_workspace(wefft_plan *plan, const wefft_plan *other) {
    wefft_status status = wf_take_refusal();
    WF_REQUIRE_PLAN(plan);
    offer shared = {0};
    WF_TRY(
        take_offer(plan, &shared, status == WEFFT_OK ? find_offer(plan, other, &shared) : status));
    add_sharer((wefft_plan *)other);
    return WEFFT_OK;
}
