/* The wall clock. */
#ifndef WF_CORE_CLOCK_H
#define WF_CORE_CLOCK_H

#include <time.h>

/* Since some fixed moment. */
static inline double wf_seconds(void) {
    struct timespec now;
    clock_gettime(CLOCK_MONOTONIC, &now);
    return (double)now.tv_sec + 1e-9 * (double)now.tv_nsec;
}

#endif
