/* What tests set in the stand-in for the CUDA driver, and read from it. */
#ifndef TESTS_FAULTS_STAND_IN_DRIVER_H
#define TESTS_FAULTS_STAND_IN_DRIVER_H

#include <stdbool.h>
#include <stddef.h>

enum { MOST_STAND_IN_GPUS = 16 };

typedef struct {
    int version;                 /* 13000 for CUDA 13.0 */
    int device_count;            /* every process sees the same devices */
    int architecture;            /* of each; 80 for sm_80 */
    const void *captured_stream; /* or NULL */
    bool is_full;                /* of the GPU's memory, none can be had */
    bool refuses_values;         /* no stream can write a value, or wait for one */
    int waits_for_events;        /* by the host */
    char last_module[64];        /* the start of the image that was loaded last */
} stand_in_driver_state;

extern stand_in_driver_state stand_in_driver;

/* To CUDA 13.0, and one sm_80 for each rank of the world. Current contexts stay. */
void reset_stand_in_driver(void);

/* The device of the thread's current context, or -1. */
int current_stand_in_device(void);

int take_device_memory(void **memory, size_t bytes);

#endif
