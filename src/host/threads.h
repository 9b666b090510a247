/* Running one piece of work on several threads. */
#ifndef WF_HOST_THREADS_H
#define WF_HOST_THREADS_H

#include "host/shares.h"

typedef void wf_thread_work(const void *context, wf_sharer sharer);

/* Calls `work` on up to so many threads, and waits for them. They claim their units as they go, or
 * else have even shares. */
void wf_run_on_threads(int threads, bool claims, wf_thread_work *work, const void *context);

/* Calls `lead`, and keeps so many threads waiting for the work that it gives to wf_run_on_threads.
 * They spin meanwhile, so `lead` should wait for nothing else. It may run on another thread. */
void wf_keep_threads(int threads, void (*lead)(void *argument), void *argument);

#endif
