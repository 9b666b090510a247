/* A thread that can open OpenMP regions, even in a forked process. */
#ifndef WF_CORE_OPENMP_MASTER_H
#define WF_CORE_OPENMP_MASTER_H

#include <stdbool.h>

/* Calls `work` on such a thread, which is usually this one, and waits for it. Returns false,
 * without a call, if there is none to be had. */
bool wf_call_on_openmp_master(void (*work)(void *), void *argument);

#endif
