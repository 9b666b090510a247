/* The process's configuration, and what it becomes in Wefft's terms. */
#ifndef WD_CONFIG_H
#define WD_CONFIG_H

#include "common.h"
#include "older_config.h"

/* Transposes and dtfft_execute have one backend, and reshapes another. */
typedef enum { WD_TRANSPOSES, WD_RESHAPES, WD_FAMILIES } wd_family;

typedef struct {
    dtfft_config_t config; /* with the variables applied */
    dtfft_older_config_t older;
    wefft_platform platform;
    void *stream;
    dtfft_backend_t backend[WD_FAMILIES]; /* never DTFFT_BACKEND_NONE */
    bool is_chosen[WD_FAMILIES];          /* the backend is more than a default */
} wd_settings;

/* For a plan that is made now. MPI must be initialised. */
wd_settings wd_current_settings(void);

typedef struct {
    const char *name;
    const char *spelling;  /* in the environment */
    const char *transport; /* NULL: Wefft's choice */
    dtfft_backend_t id;
    bool is_pipelined;
} wd_backend;

/* Each gives NULL for an unknown one. */
const wd_backend *wd_find_backend(dtfft_backend_t id);
const wd_backend *wd_backend_spelled(const char *spelling);

typedef struct {
    char words[320];
} wd_options;

/* Wefft's options for one family's plans. Plain ones leave the transport to Wefft. */
wd_options wd_options_for(const wd_settings *settings, dtfft_effort_t effort, wd_family family,
                          bool is_plain);

#endif
