/* The process's list of shared tables. Its lock is never held while a table is filled or cleared,
 * so a large table holds up no other thread, and no fork. */
#include "core/tables.h"

#include "core/error.h"

#include <pthread.h>
#include <stdlib.h>
#include <string.h>
#include <sys/queue.h>

typedef struct entry {
    LIST_ENTRY(entry) link;
    LIST_HEAD(, wf_table_reference) references;
    wf_table_request request;
    int64_t bytes;
    max_align_t table[];
} entry;

struct wf_table_reference {
    LIST_ENTRY(wf_table_reference) link;
    entry *entry;
    wf_table_account *account;
    int64_t count;
};

static pthread_mutex_t lock = PTHREAD_MUTEX_INITIALIZER;
static LIST_HEAD(, entry) entries;

static void lock_entries(void) {
    pthread_mutex_lock(&lock);
}

static void unlock_entries(void) {
    pthread_mutex_unlock(&lock);
}

/* A child would never get a lock that another thread held during the fork. */
__attribute__((constructor)) static void lock_during_forks(void) {
    pthread_atfork(lock_entries, unlock_entries, unlock_entries);
}

static entry *find_entry(const wf_table_request *request) {
    for (entry *at = LIST_FIRST(&entries); at; at = LIST_NEXT(at, link))
        if (at->request.type == request->type &&
            memcmp(at->request.key, request->key, sizeof request->key) == 0)
            return at;
    return NULL;
}

static void free_entry(entry *unlisted) {
    if (unlisted)
        unlisted->request.type->clear(unlisted->table);
    free(unlisted);
}

/* Whatever the status, *made is passed to free_entry unless it gets listed. */
static wefft_status make_entry(const wf_table_request *request, entry **made) {
    size_t size = sizeof(entry) + request->type->size;
    entry *self = *made = calloc(1, size);
    if (!self)
        return wf_out_of_memory("the tables of a transform");
    self->request = *request;
    self->request.recipe = NULL;
    self->bytes = (int64_t)size;
    return request->type->fill(request->recipe, self->table, &self->bytes);
}

/* Returns the account's reference, which is `spare` if it had none. */
static wf_table_reference *refer(entry *to, wf_table_reference *spare) {
    for (wf_table_reference *at = LIST_FIRST(&to->references); at; at = LIST_NEXT(at, link))
        if (at->account == spare->account) {
            at->count++;
            return at;
        }
    spare->entry = to;
    LIST_INSERT_HEAD(&to->references, spare, link);
    if (spare->account)
        spare->account->bytes += to->bytes;
    return spare;
}

/* Lists *made, if there is one, unless another thread has been quicker. Returns NULL if there is no
 * table to refer to. */
static wf_table_reference *look_up(const wf_table_request *request, entry **made,
                                   wf_table_reference *spare) {
    lock_entries();
    entry *found = find_entry(request);
    if (!found && *made) {
        found = *made;
        *made = NULL;
        LIST_INSERT_HEAD(&entries, found, link);
    }
    wf_table_reference *reference = found ? refer(found, spare) : NULL;
    unlock_entries();
    return reference;
}

wefft_status wf_table_acquire(const wf_table_request *request, wf_table_account *account,
                              wf_table_reference **reference) {
    *reference = NULL;
    wf_table_reference *spare = malloc(sizeof *spare);
    if (!spare)
        return wf_out_of_memory("the tables of a transform");
    *spare = (wf_table_reference){.account = account, .count = 1};
    entry *made = NULL;
    *reference = look_up(request, &made, spare);
    wefft_status status = *reference ? WEFFT_OK : make_entry(request, &made);
    if (!*reference && status == WEFFT_OK)
        *reference = look_up(request, &made, spare);
    free_entry(made);
    if (*reference != spare)
        free(spare);
    return status;
}

const void *wf_table_of(const wf_table_reference *reference) {
    return reference->entry->table;
}

void wf_table_release(wf_table_reference *reference) {
    if (!reference)
        return;
    entry *held = reference->entry;
    lock_entries();
    bool ends = --reference->count == 0;
    if (ends)
        LIST_REMOVE(reference, link);
    if (ends && reference->account)
        reference->account->bytes -= held->bytes;
    bool is_unused = LIST_EMPTY(&held->references);
    if (is_unused)
        LIST_REMOVE(held, link);
    unlock_entries();
    if (ends)
        free(reference);
    if (is_unused)
        free_entry(held);
}
