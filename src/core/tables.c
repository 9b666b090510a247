/* The process's list of shared tables. Its lock is never held while a table is filled or cleared,
 * so a large table holds up no other thread, and no fork. */
#include "core/tables.h"

#include "core/error.h"
#include "core/fork_locks.h"

#include <stdlib.h>
#include <string.h>
#include <sys/queue.h>

typedef struct listing {
    LIST_ENTRY(listing) link;
    LIST_HEAD(, wf_table_reference) references;
    wf_table_request request;
    int64_t bytes;
    max_align_t table[];
} listing;

struct wf_table_reference {
    LIST_ENTRY(wf_table_reference) link;
    listing *listed;
    wf_table_account *account;
    int64_t count;
};

WF_FORK_SAFE_MUTEX(lock);
static LIST_HEAD(, listing) listings;

static listing *find_listing(const wf_table_request *request) {
    for (listing *at = LIST_FIRST(&listings); at; at = LIST_NEXT(at, link))
        if (at->request.type == request->type &&
            memcmp(at->request.key, request->key, sizeof request->key) == 0)
            return at;
    return NULL;
}

static void free_listing(listing *unlisted) {
    if (unlisted)
        unlisted->request.type->clear(unlisted->table);
    free(unlisted);
}

/* Whatever the status, *made is passed to free_listing unless it gets listed. */
static wefft_status make_listing(const wf_table_request *request, listing **made) {
    size_t size = sizeof(listing) + request->type->size;
    listing *self = *made = calloc(1, size);
    if (!self)
        return wf_out_of_memory("the tables of a transform");
    self->request = *request;
    self->request.recipe = NULL;
    self->bytes = (int64_t)size;
    return request->type->fill(request->recipe, self->table, &self->bytes);
}

/* Returns the account's reference, which is `spare` if it had none. */
static wf_table_reference *refer(listing *to, wf_table_reference *spare) {
    for (wf_table_reference *at = LIST_FIRST(&to->references); at; at = LIST_NEXT(at, link))
        if (at->account == spare->account) {
            at->count++;
            return at;
        }
    spare->listed = to;
    LIST_INSERT_HEAD(&to->references, spare, link);
    if (spare->account)
        spare->account->bytes += to->bytes;
    return spare;
}

/* Lists *made, if there is one, unless another thread has been quicker. Returns NULL if there is no
 * table to refer to. */
static wf_table_reference *look_up(const wf_table_request *request, listing **made,
                                   wf_table_reference *spare) {
    pthread_mutex_lock(&lock);
    listing *found = find_listing(request);
    if (!found && *made) {
        found = *made;
        *made = NULL;
        LIST_INSERT_HEAD(&listings, found, link);
    }
    wf_table_reference *reference = found ? refer(found, spare) : NULL;
    pthread_mutex_unlock(&lock);
    return reference;
}

wefft_status wf_table_acquire(const wf_table_request *request, wf_table_account *account,
                              wf_table_reference **reference) {
    *reference = NULL;
    wf_table_reference *spare = malloc(sizeof *spare);
    if (!spare)
        return wf_out_of_memory("the tables of a transform");
    *spare = (wf_table_reference){.account = account, .count = 1};
    listing *made = NULL;
    *reference = look_up(request, &made, spare);
    wefft_status status = *reference ? WEFFT_OK : make_listing(request, &made);
    if (!*reference && status == WEFFT_OK)
        *reference = look_up(request, &made, spare);
    free_listing(made);
    if (*reference != spare)
        free(spare);
    return status;
}

const void *wf_table_of(const wf_table_reference *reference) {
    return reference->listed->table;
}

void wf_table_release(wf_table_reference *reference) {
    if (!reference)
        return;
    listing *held = reference->listed;
    pthread_mutex_lock(&lock);
    bool ends = --reference->count == 0;
    if (ends)
        LIST_REMOVE(reference, link);
    if (ends && reference->account)
        reference->account->bytes -= held->bytes;
    bool is_unused = LIST_EMPTY(&held->references);
    if (is_unused)
        LIST_REMOVE(held, link);
    pthread_mutex_unlock(&lock);
    if (ends)
        free(reference);
    if (is_unused)
        free_listing(held);
}
