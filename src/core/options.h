/* The options of a plan: their values, and their spelling as key=value words. */
#ifndef WF_CORE_OPTIONS_H
#define WF_CORE_OPTIONS_H

#include <wefft.h>

typedef enum { WF_ENGINE_AUTO, WF_ENGINE_BUILTIN, WF_ENGINE_FFTW, WF_ENGINE_CUFFT } wf_engine_id;

/* In the order in which a plan prefers them. */
typedef enum {
    WF_TRANSPORT_SHARED,
    WF_TRANSPORT_IPC,
    WF_TRANSPORT_P2P,
    WF_TRANSPORT_NCCL,
    WF_TRANSPORT_STAGED,
    WF_TRANSPORT_ALLTOALL,
    WF_TRANSPORT_DATATYPE,
    WF_TRANSPORT_RMA,
    WF_TRANSPORT_NVSHMEM,
    WF_TRANSPORT_CUFFTMP,
    WF_TRANSPORT_COUNT
} wf_transport_id;

/* Which of a transpose's two MPI datatypes reorders the axes. */
typedef enum { WF_REORDER_AUTO, WF_REORDER_IN_SEND, WF_REORDER_IN_RECEIVE } wf_reordering;

/* Of a GPU's copy kernels: a block's tile, and its threads. All zero: auto. */
typedef struct {
    int width, height, threads;
} wf_launch_shape;

/* Sets of transports, one bit each. Nothing named means all that suit the platform. */
typedef struct {
    int named, removed;
} wf_transport_set;

typedef struct {
    int length; /* 0: auto */
    int parts[WEFFT_MAX_DIMS];
} wf_process_grid;

/* Among the counts, 0 stands for auto. */
typedef struct {
    wf_process_grid grid;
    int slab;
    wf_transport_set transport;
    int chunks;
    int reordering[2]; /* a wf_reordering for each wefft_direction */
    wf_launch_shape launch_shape;
    int engine; /* a wf_engine_id */
    int threads;
    int has_library_buffers, has_given_workspace;
    int cache_size;
    int message_limit;
    int node_size;
    int log;
} wf_options;

enum { WF_OPTIONS_TEXT_SIZE = 512 };

/* The defaults, then the program's words, then the environment's. Either text may be NULL. */
wefft_status wf_options_parse(const char *program, const char *environment, wf_options *options);

/* Writes words that parse to `options` again. */
void wf_options_format(const wf_options *options, char text[WF_OPTIONS_TEXT_SIZE]);

const char *wf_engine_name(wf_engine_id engine);
const char *wf_transport_name(wf_transport_id transport);

#endif
