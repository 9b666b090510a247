/* Locks that survive fork. */
#include "core/fork_locks.h"

static wf_fork_lock *locks;
static unsigned generation = 1;

static void lock_all(void) {
    for (wf_fork_lock *each = locks; each; each = each->next)
        pthread_mutex_lock(each->mutex);
}

static void unlock_all(void) {
    for (wf_fork_lock *each = locks; each; each = each->next)
        pthread_mutex_unlock(each->mutex);
}

static void begin_child(void) {
    generation++;
    unlock_all();
}

unsigned wf_fork_generation(void) {
    return generation;
}

void wf_add_fork_lock(wf_fork_lock *lock) {
    if (!locks)
        pthread_atfork(lock_all, unlock_all, begin_child);
    lock->next = locks;
    locks = lock;
}
