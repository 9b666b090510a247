/* Stand-ins for NVIDIA's libraries, on which a CUDA plan can be made and destroyed, but computes
 * nothing. Their memory, events, streams, modules and plans can be refused, and count among the
 * holdings. */
#ifndef TESTS_FAULTS_STAND_INS_H
#define TESTS_FAULTS_STAND_INS_H

#include <stdbool.h>

typedef struct {
    bool are_used;       /* in place of any library that is loaded from now on */
    const char *missing; /* each of these is NULL, or part of a library's file name */
    const char *too_old;
    const char *users_text;      /* if not NULL, it is looked for in all that is compiled */
    const void *captured_stream; /* or NULL */
    bool is_full;                /* of the GPU's memory, none can be had */
    bool refuses_values;         /* no stream can write a value, or wait for one */
    int waits_for_events;        /* by the host */
    int compilations, tainted_compilations;
} stand_in_state;

extern stand_in_state stand_ins;

#endif
