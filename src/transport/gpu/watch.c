/* MPI_Finalize first deletes the attributes of MPI_COMM_SELF, the latest first. */
#include "transport/gpu/watch.h"

#include <pthread.h>

static int look_for_faults(MPI_Comm comm, int key, void *attribute, void *extra) {
    (void)comm, (void)key, (void)attribute, (void)extra;
    wf_look_for_faults();
    return MPI_SUCCESS;
}

static void set_attribute(void) {
    int key = MPI_KEYVAL_INVALID;
    MPI_Comm_create_keyval(MPI_COMM_NULL_COPY_FN, look_for_faults, &key, NULL);
    MPI_Comm_set_attr(MPI_COMM_SELF, key, NULL);
    MPI_Comm_free_keyval(&key);
}

void wf_watch_for_faults(wf_watcher *watcher) {
    static pthread_once_t once = PTHREAD_ONCE_INIT;
    pthread_once(&once, set_attribute);
    wf_watcher_add(watcher);
}
