/* What tests set in the stand-in for NCCL, and read from it. */
#ifndef TESTS_FAULTS_STAND_IN_NCCL_H
#define TESTS_FAULTS_STAND_IN_NCCL_H

#include <stdbool.h>

typedef enum {
    NCCL_WORKS,
    START_FAILS,
    START_HANGS,
    CONNECTION_FAILS,
    CONNECTION_HANGS,
    SENDS_ARE_LOST,
    SENDS_ARE_GARBLED
} nccl_mishap;

typedef struct {
    nccl_mishap mishap;
    int sound_groups; /* before it */
    int starts, aborts;
} stand_in_nccl_state;

extern stand_in_nccl_state stand_in_nccl;

/* Whether a receive has yet to arrive. */
bool nccl_is_busy(void);

#endif
