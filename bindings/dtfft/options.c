/* The backends, and the words that say a configuration in Wefft's options. */
#include "config.h"

#include <string.h>
#include <strings.h>

enum { MOST_TIMINGS = 1000, MOST_KERNEL_CANDIDATES = 32 }; /* that Wefft's options take */

static const wd_backend backends[] = {
    {"None", NULL, NULL, DTFFT_BACKEND_NONE, false},
    {"ADAPTIVE", "adaptive", NULL, DTFFT_BACKEND_ADAPTIVE, false},
    {"MPI_DATATYPE", "mpi_dt", "datatype", DTFFT_BACKEND_MPI_DATATYPE, false},
    {"MPI_A2A", "mpi_a2a", "alltoall", DTFFT_BACKEND_MPI_A2A, false},
    {"MPI_P2P", "mpi_p2p", "p2p", DTFFT_BACKEND_MPI_P2P, false},
    {"MPI_P2P_PIPELINED", "mpi_p2p_pipe", "p2p", DTFFT_BACKEND_MPI_P2P_PIPELINED, true},
    {"MPI_P2P_SCHEDULED", "mpi_p2p_sched", "p2p", DTFFT_BACKEND_MPI_P2P_SCHEDULED, false},
    {"MPI_P2P_FUSED", "mpi_p2p_fused", "p2p", DTFFT_BACKEND_MPI_P2P_FUSED, false},
    {"MPI_P2P_COMPRESSED", "mpi_p2p_compressed", "p2p", DTFFT_BACKEND_MPI_P2P_COMPRESSED, false},
    {"MPI_RMA", "mpi_rma", "rma", DTFFT_BACKEND_MPI_RMA, false},
    {"MPI_RMA_PIPELINED", "mpi_rma_pipe", "rma", DTFFT_BACKEND_MPI_RMA_PIPELINED, true},
    {"MPI_RMA_FUSED", "mpi_rma_fused", "rma", DTFFT_BACKEND_MPI_RMA_FUSED, false},
    {"MPI_RMA_COMPRESSED", "mpi_rma_compressed", "rma", DTFFT_BACKEND_MPI_RMA_COMPRESSED, false},
    {"NCCL", "nccl", "nccl", DTFFT_BACKEND_NCCL, false},
    {"NCCL_PIPELINED", "nccl_pipe", "nccl", DTFFT_BACKEND_NCCL_PIPELINED, true},
    {"NCCL_COMPRESSED", "nccl_compressed", "nccl", DTFFT_BACKEND_NCCL_COMPRESSED, false},
    {"CUFFTMP", "cufftmp", "cufftmp", DTFFT_BACKEND_CUFFTMP, false},
    {"CUFFTMP_PIPELINED", "cufftmp_pipe", "cufftmp", DTFFT_BACKEND_CUFFTMP_PIPELINED, true},
};

const wd_backend *wd_find_backend(dtfft_backend_t id) {
    for (int i = 0; i < WD_LENGTH(backends); i++)
        if (backends[i].id == id)
            return &backends[i];
    return NULL;
}

const wd_backend *wd_backend_spelled(const char *spelling) {
    for (int i = 0; i < WD_LENGTH(backends); i++)
        if (backends[i].spelling && strcasecmp(backends[i].spelling, spelling) == 0)
            return &backends[i];
    return NULL;
}

const char *dtfft_get_backend_string(dtfft_backend_t backend) {
    const wd_backend *found = wd_find_backend(backend);
    return found ? found->name : "Unknown";
}

dtfft_error_t dtfft_get_backend_pipelined(dtfft_backend_t backend, bool *is_pipelined) {
    const wd_backend *found = wd_find_backend(backend);
    WD_REQUIRE(is_pipelined, INVALID_USAGE);
    WD_REQUIRE(found, INVALID_BACKEND);
    *is_pipelined = found->is_pipelined;
    return DTFFT_SUCCESS;
}

static void add_if(bool condition, wd_options *options, const char *text) {
    if (condition)
        strncat(options->words, text, sizeof options->words - strlen(options->words) - 1);
}

/* Wefft's own defaults stay in the search, whatever is switched off. It would pass over nvshmem and
 * cufftmp, which need another kind of workspace. */
static void add_candidates(wd_options *options, const dtfft_config_t *config) {
    add_if(!config->enable_pipelined_backends, options, " chunks=1");
    add_if(true, options, " transport=shared+ipc+p2p+staged");
    add_if(config->enable_datatype_backend, options, "+datatype");
    add_if(config->enable_mpi_backends, options, "+alltoall");
    add_if(config->enable_mpi_backends && config->enable_rma_backends, options, "+rma");
#ifdef DTFFT_WITH_CUDA
    add_if(config->enable_nccl_backends, options, "+nccl");
#endif
}

static int timings(int32_t wanted) {
    return wanted < MOST_TIMINGS ? wanted : MOST_TIMINGS;
}

/* The older keywords ask for no tuning where they are off, or leave no candidate to time. */
static void add_kernel_tuning(wd_options *options, const wd_settings *settings) {
    const dtfft_older_config_t *older = &settings->older;
    int32_t count = older->n_configs_to_test;
    char words[32];
    snprintf(words, sizeof words, " kernel_candidates=%d",
             count < MOST_KERNEL_CANDIDATES ? (int)count : MOST_KERNEL_CANDIDATES);
    add_if(count > 0, options, words);
    bool is_allowed = older->enable_kernel_optimization && count > 0;
    if (settings->config.enable_kernel_autotune || (is_allowed && older->force_kernel_optimization))
        add_if(true, options, " tune_kernels=on");
    else
        add_if(!is_allowed, options, " tune_kernels=off");
}

wd_options wd_options_for(const wd_settings *settings, dtfft_effort_t effort, wd_family family,
                          bool is_plain) {
    const dtfft_config_t *config = &settings->config;
    bool picks_backend = effort >= (family == WD_RESHAPES ? DTFFT_EXHAUSTIVE : DTFFT_PATIENT);
    const char *short_effort = effort == DTFFT_ESTIMATE ? "estimate" : "measure";
    wd_options options;
    snprintf(options.words, sizeof options.words, "workspace=given effort=%s warmup=%d repeats=%d",
             picks_backend ? "patient" : short_effort, timings(config->n_measure_warmup_iters),
             timings(config->n_measure_iters));
    add_if(config->enable_log, &options, " log=on");
    add_kernel_tuning(&options, settings);
    add_if(config->transpose_mode == DTFFT_TRANSPOSE_MODE_UNPACK, &options,
           " datatype_forward=receive datatype_backward=receive");
    if (is_plain)
        return options;
    const char *transport = wd_find_backend(settings->backend[family])->transport;
    if (picks_backend) {
        add_candidates(&options, config);
    } else if (settings->is_chosen[family] && transport) {
        add_if(true, &options, " transport=");
        add_if(true, &options, transport);
    }
    return options;
}
