/* Allocations: the workspaces, and the arrays that users get from the library. The ranks of a team
 * make and free each one together, so that a transport can let them reach each other's. */
#ifndef WF_TRANSPORT_ALLOCATION_H
#define WF_TRANSPORT_ALLOCATION_H

#include "comm/team.h"
#include "platform/platform.h"

typedef struct wf_allocation wf_allocation;

/* A kind of memory that a transport wants. */
typedef struct {
    /* Collective over allocation->team, with an agreed status: WEFFT_UNSUPPORTED where this kind
     * cannot be had. Sets allocation->memory, aligned to 256 bytes; `bytes` is above zero, and may
     * differ between ranks. A direct transport's also fills in the mappings. */
    wefft_status (*allocate)(wf_allocation *allocation, void *context, size_t bytes);
    /* Collective while MPI lives, and called after a failure too. The context may be gone. */
    void (*release)(wf_allocation *allocation);
} wf_allocator;

struct wf_allocation {
    const wf_allocator *allocator; /* NULL: the platform's plain memory */
    const wf_platform *platform;
    wf_team team;      /* this and the next three are zero for plain memory */
    uint64_t identity; /* the same on all ranks; adding a rank names its part */
    char **mappings;   /* the parts of the team's node_ranks, in this process */
    void *state;       /* the allocator's */
    wf_memory memory;
    double paging_seconds;
    bool is_local; /* a local team made it */
    bool is_users; /* the user has yet to free it */
    int holders;
    wf_allocation *next;
};

/* Collective, with an agreed status, and called between enter and leave. Even for 0 bytes it has an
 * address. Host memory is checked against what the machine has, and faulted in. `purpose` names it
 * in a message. The caller is its one holder. */
wefft_status wf_allocate(const wf_team *team, const wf_platform *platform, void *context,
                         const wf_allocator *allocator, size_t bytes, const char *purpose,
                         wf_allocation **allocation);

/* The allocation that holds all of these bytes, or NULL. */
wf_allocation *wf_allocation_at(const void *address, size_t bytes);

/* The allocation of that identity, or NULL. Zero names none. */
wf_allocation *wf_allocation_named(uint64_t identity);

void wf_allocation_hold(wf_allocation *allocation);

/* The last holder's call frees it, and is collective while MPI lives. Takes NULL. */
void wf_allocation_drop(wf_allocation *allocation);

/* An address, in a form that means the same to the node's other ranks. */
typedef struct {
    uint64_t identity;
    int64_t offset;
} wf_place;

/* `allocation` has mappings, and holds the address. */
wf_place wf_place_of(const wf_allocation *allocation, const void *address);

/* Of a place that a rank of the node gave; NULL if this rank has freed that allocation. `likely` is
 * looked at first, and may be NULL. */
char *wf_address_of(wf_place place, const wf_allocation *likely);

#endif
