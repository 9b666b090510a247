/* Stand-ins for NVIDIA's libraries, on which a CUDA plan can be made and destroyed. Their memory,
 * events, streams, modules and plans can be refused, and count among the holdings. */
#ifndef TESTS_FAULTS_STAND_INS_H
#define TESTS_FAULTS_STAND_INS_H

#include <stdbool.h>
#include <stddef.h>

typedef struct {
    bool are_used;       /* in place of any library that is loaded from now on */
    const char *missing; /* each of these is NULL, or part of a library's file name */
    const char *too_old;
    int only_cuda;   /* if not 0, the one major version whose NVRTC and cuFFT are installed */
    int other_calls; /* of give_back, and of the functions that no table lists */
    const char *users_text; /* if not NULL, it is looked for in all that is compiled */
    int compilations, tainted_compilations;
} stand_in_state;

extern stand_in_state stand_ins;

/* Resets all stand-ins, and puts them to use. The two libraries fail on the world's last rank. */
void use_stand_ins(const char *missing, const char *too_old);

/* A library's table ends with a NULL name. Any other function does nothing, and succeeds. */
typedef struct {
    const char *name;
    void (*function)(void);
} stand_in;

#define STAND_IN(name, function)                                                                   \
    { #name, (void (*)(void))(function) }

extern const stand_in driver_stand_ins[], memory_stand_ins[], stream_stand_ins[], nvrtc_stand_ins[],
    cufft_stand_ins[], nccl_stand_ins[], nvshmem_stand_ins[];

/* The major version of CUDA that each was last opened as. */
extern int stand_in_nvrtc_cuda, stand_in_cufft_cuda;

/* These return the driver's codes. */
int take_memory(void **memory, size_t bytes);
int take_handle(void **handle);
int give_back(void *resource);

/* The text of any error of NVRTC or NCCL. */
const char *get_library_text(void);

#endif
