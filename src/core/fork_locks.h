/* Locks that survive fork. A child has only the thread that forked, so a lock that another thread
 * held would stay held for ever. fork therefore waits for all of these. */
#ifndef WF_CORE_FORK_LOCKS_H
#define WF_CORE_FORK_LOCKS_H

#include <pthread.h>

typedef struct wf_fork_lock {
    pthread_mutex_t *mutex;
    struct wf_fork_lock *next;
} wf_fork_lock;

/* Called while the library is loaded. */
void wf_add_fork_lock(wf_fork_lock *lock);

/* One more than in the process's parent, and 1 in a process that was not forked. */
unsigned wf_fork_generation(void);

/* Defines such a mutex, at file scope. No thread may take one while it holds another. */
#define WF_FORK_SAFE_MUTEX(name)                                                                   \
    static pthread_mutex_t name;                                                                   \
    __attribute__((constructor)) static void add_##name(void) {                                    \
        static wf_fork_lock entry = {&(name), NULL};                                               \
        wf_add_fork_lock(&entry);                                                                  \
    }                                                                                              \
    static pthread_mutex_t name = PTHREAD_MUTEX_INITIALIZER

#endif
