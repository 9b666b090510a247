/* The options of a plan: their values, and their spelling as key=value words. */
#ifndef WF_CORE_OPTIONS_H
#define WF_CORE_OPTIONS_H

#include "core/backend_table.h"

#include <limits.h>

typedef enum { WF_ESTIMATE, WF_MEASURE, WF_PATIENT } wf_effort;

typedef enum { WF_SWITCH_AUTO, WF_SWITCH_ON, WF_SWITCH_OFF } wf_auto_switch;

/* Which of a transpose's two MPI datatypes reorders the axes. */
typedef enum { WF_REORDER_AUTO, WF_REORDER_IN_SEND, WF_REORDER_IN_RECEIVE } wf_reordering;

/* Where a host sweep takes its arrays to lie: in a thread's own cache; further away; or so far that
 * its results had better go past the caches. */
typedef enum {
    WF_STRATEGY_AUTO,
    WF_CACHED,
    WF_PREFETCHED,
    WF_STREAMED,
    WF_STRATEGIES
} wf_sweep_strategy;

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

enum { WF_MOST_KERNEL_CANDIDATES = 32, WF_MOST_REPEATS = 1000 };

/* How the tuner searches. */
typedef struct {
    int effort;         /* a wf_effort */
    int program_effort; /* before WEFFT_OPTIONS had its say */
    int warmup, repeats;
    int tune_kernels; /* a wf_auto_switch */
    int kernel_candidates;
    double time_limit;     /* in seconds; may be infinite */
    char wisdom[PATH_MAX]; /* empty: none */
} wf_tuning;

/* Among the counts, 0 stands for auto. */
typedef struct {
    wf_process_grid grid;
    int slab;
    wf_transport_set transport;
    int chunks;
    int reordering[2]; /* a wf_reordering for each wefft_direction */
    wf_launch_shape launch_shape;
    int strategy; /* a wf_sweep_strategy */
    int engine;   /* a wf_engine_id */
    int threads;
    int saves_memory;
    int has_library_buffers, has_given_workspace;
    int has_single_wire;
    int prepares_products;
    int cache_size;
    int message_limit;
    int node_size;
    int combine; /* a wf_auto_switch */
    int core_rate, link_rate, message_time;
    int log;
    wf_tuning tuning;
} wf_options;

/* What an option is to the tuner: something that it chooses, something that bears on its choice, or
 * neither. Each is a bit in a set. */
typedef enum { WF_TUNED = 1, WF_CONDITION = 2, WF_INCIDENTAL = 4 } wf_option_role;

enum { WF_OPTIONS_TEXT_SIZE = 1024 };

/* The defaults, then the program's words, then the environment's. Either text may be NULL. */
wefft_status wf_options_parse(const char *program, const char *environment, wf_options *options);

/* Sets the options that `words` names, as the program may, and leaves the others. */
wefft_status wf_options_apply(const char *words, wf_options *options);

/* Writes words that parse to `options` again, but for the wisdom's path. */
void wf_options_format(const wf_options *options, char text[WF_OPTIONS_TEXT_SIZE]);

/* The same for those that have one of the `roles`, and are not at their defaults. */
void wf_options_format_changes(const wf_options *options, int roles,
                               char text[WF_OPTIONS_TEXT_SIZE]);

const char *wf_effort_name(wf_effort effort);
const char *wf_strategy_name(wf_sweep_strategy strategy);
const char *wf_transport_name(wf_transport_id transport);

typedef struct {
    char text[128];
} wf_engine_list;

/* The names of a platform's engines, whether or not the build holds them. */
wf_engine_list wf_list_engines(wefft_platform platform, const char *separator);

#endif
