/* The settings of dtFFT 2.2 that C's dtfft_config_t has lost, and the Fortran module still takes.
 * The calls are exported for that module's library alone. */
#ifndef WD_OLDER_CONFIG_H
#define WD_OLDER_CONFIG_H

#include <dtfft.h>

typedef struct {
    int32_t n_configs_to_test;
    bool enable_kernel_optimization;
    bool force_kernel_optimization;
} dtfft_older_config_t;

#pragma GCC visibility push(default)

/* Fills in the defaults. */
void dtfft_create_older_config(dtfft_older_config_t *older);

/* dtfft_set_config, with these settings too. */
dtfft_error_t dtfft_set_older_config(const dtfft_config_t *config,
                                     const dtfft_older_config_t *older);

#pragma GCC visibility pop

#endif
