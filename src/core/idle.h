/* Waiting for another core. */
#ifndef WF_CORE_IDLE_H
#define WF_CORE_IDLE_H

#include <sched.h>

/* Polling would slow a busy thread on the core's other hardware thread. */
static inline void wf_pause(void) {
#if defined(__x86_64__)
    __builtin_ia32_pause();
#elif defined(__aarch64__)
    __asm__ volatile("yield");
#endif
}

/* Call after each look at a word that has not changed; *polls starts at zero. Within some
 * microseconds it gives the core away, for where threads outnumber cores. */
static inline void wf_spin(int *polls) {
    enum { POLLS_BEFORE_YIELDING = 256 };
    wf_pause();
    if (*polls < POLLS_BEFORE_YIELDING)
        ++*polls;
    else
        sched_yield();
}

#endif
