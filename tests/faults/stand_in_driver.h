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
    bool loses_values;           /* streams seem to write them, but do not */
    bool refuses_ipc;            /* no peer's memory can be mapped */
    int ipc_mappings_left;       /* if above 0, IPC is refused after so many */
    bool drops_peer_stores;      /* by a kernel, into a peer's memory */
    bool has_slow_peers;         /* those stores are slower than copies by way of the host */
    bool has_nvlink;
    bool is_host_readable; /* else the host crashes on GPU memory that is taken from now on */
    int launches_to_fault; /* if above 0, the last of so many kernels faults */
    int stores;            /* launches of the kernel that checks ipc */
    int waits_for_events;  /* by the host */
    char last_module[64];  /* the start of the image that was loaded last */
} stand_in_driver_state;

extern stand_in_driver_state stand_in_driver;

/* To CUDA 13.0, and one sm_80 for each rank of the world. Current contexts stay. */
void reset_stand_in_driver(void);

/* The device of the thread's current context, or -1. */
int current_stand_in_device(void);

/* ---- For the other stand-ins ---- */

/* The binary of the kernel that checks ipc. A module is a bool, which says whether it has that. */
#define STORE_BINARY "store"

int take_device_memory(void **memory, size_t bytes);
int give_back_device_memory(void *memory);

/* Where the host can reach an address, which may be in the GPU's memory. */
char *reach(const void *address);
bool is_peer_memory(const void *address);

/* Zeroed memory that other processes can map, for as long as `file` is open. */
typedef struct {
    int process, file;
    size_t bytes;
} shared_block;

shared_block make_shared_block(size_t bytes);
/* NULL on failure. */
char *map_shared_block(shared_block block, bool is_readable);
void unmap_shared_block(char *address, size_t bytes);

/* Whether a kernel has faulted, so that the streams do no more work. */
bool has_faulted(void);
void reset_stand_in_streams(void);

/* A poll of something that hangs moves the library's clock on, so that no test waits for a
 * deadline. */
void skip_a_second(void);

#endif
