/* The host's one OpenMP region. */
#include "host/threads.h"

#include "core/openmp_master.h"

#include <omp.h>

typedef struct {
    int threads;
    bool claims;
    wf_thread_work *work;
    const void *context;
} region;

/* Clang starts its OpenMP runtime on entering this function, and that puts a file in /dev/shm which
 * a kill leaves behind. A plan without threads must therefore never come here. */
__attribute__((noinline)) static void open_region(void *argument) {
    const region *self = argument;
    _Atomic int64_t claimed = 0;
#pragma omp parallel num_threads(self->threads)
    self->work(self->context, (wf_sharer){omp_get_thread_num(), omp_get_num_threads(),
                                          .claimed = self->claims ? &claimed : NULL});
}

void wf_run_on_threads(int threads, bool claims, wf_thread_work *work, const void *context) {
    if (threads == 1 ||
        !wf_call_on_openmp_master(open_region, &(region){threads, claims, work, context}))
        work(context, (wf_sharer){.threads = 1});
}
