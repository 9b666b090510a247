/* The configuration: its defaults, its checks, and the variables that override it. */
#include "config.h"

#include <pthread.h>
#include <stdlib.h>
#include <string.h>
#include <strings.h>

#ifdef DTFFT_WITH_CUDA
#define DEFAULT_BACKEND DTFFT_BACKEND_NONE
#else
#define DEFAULT_BACKEND DTFFT_BACKEND_MPI_DATATYPE
#endif

static const dtfft_config_t defaults = {
    .enable_z_slab = true,
    .n_measure_warmup_iters = 2,
    .n_measure_iters = 5,
#ifdef DTFFT_WITH_CUDA
    .platform = DTFFT_PLATFORM_HOST,
    .enable_nccl_backends = true,
    .enable_nvshmem_backends = true,
#endif
    .backend = DEFAULT_BACKEND,
    .reshape_backend = DEFAULT_BACKEND,
    .enable_datatype_backend = true,
    .enable_pipelined_backends = true,
    .enable_rma_backends = true,
    .enable_fused_backends = true,
    .transpose_mode = DTFFT_TRANSPOSE_MODE_PACK,
    .access_mode = DTFFT_ACCESS_MODE_WRITE,
};

static const dtfft_older_config_t older_defaults = {5, .enable_kernel_optimization = true};

typedef enum { SWITCH, COUNT, WORD, BACKEND } variable_sort;

typedef struct {
    const char *name;
    size_t offset; /* of its field, which is a bool for a switch and otherwise has 32 bits */
    variable_sort sort;
    int32_t values[2]; /* of the two words; a count's least */
    const char *words[2];
} variable;

#define FIELD(name) offsetof(dtfft_config_t, name)
#define SWITCH_OF(name)                                                                            \
    FIELD(name), SWITCH, {0, 1}, {                                                                 \
        "0", "1"                                                                                   \
    }

static const variable variables[] = {
    {"DTFFT_ENABLE_LOG", SWITCH_OF(enable_log)},
    {"DTFFT_ENABLE_Z_SLAB", SWITCH_OF(enable_z_slab)},
    {"DTFFT_ENABLE_Y_SLAB", SWITCH_OF(enable_y_slab)},
    {"DTFFT_MEASURE_WARMUP_ITERS", FIELD(n_measure_warmup_iters), COUNT, {0}, {0}},
    {"DTFFT_MEASURE_ITERS", FIELD(n_measure_iters), COUNT, {1}, {0}},
    {"DTFFT_BACKEND", FIELD(backend), BACKEND, {0}, {0}},
    {"DTFFT_RESHAPE_BACKEND", FIELD(reshape_backend), BACKEND, {0}, {0}},
    {"DTFFT_ENABLE_MPI_DT", SWITCH_OF(enable_datatype_backend)},
    {"DTFFT_ENABLE_MPI", SWITCH_OF(enable_mpi_backends)},
    {"DTFFT_ENABLE_PIPE", SWITCH_OF(enable_pipelined_backends)},
    {"DTFFT_ENABLE_RMA", SWITCH_OF(enable_rma_backends)},
    {"DTFFT_ENABLE_FUSED", SWITCH_OF(enable_fused_backends)},
    {"DTFFT_ENABLE_KERNEL_AUTOTUNE", SWITCH_OF(enable_kernel_autotune)},
    {"DTFFT_ENABLE_FOURIER_RESHAPE", SWITCH_OF(enable_fourier_reshape)},
    {"DTFFT_TRANSPOSE_MODE",
     FIELD(transpose_mode),
     WORD,
     {DTFFT_TRANSPOSE_MODE_PACK, DTFFT_TRANSPOSE_MODE_UNPACK},
     {"pack", "unpack"}},
    {"DTFFT_ACCESS_MODE",
     FIELD(access_mode),
     WORD,
     {DTFFT_ACCESS_MODE_WRITE, DTFFT_ACCESS_MODE_READ},
     {"write", "read"}},
#ifdef DTFFT_WITH_CUDA
    {"DTFFT_PLATFORM",
     FIELD(platform),
     WORD,
     {DTFFT_PLATFORM_HOST, DTFFT_PLATFORM_CUDA},
     {"host", "cuda"}},
    {"DTFFT_ENABLE_NCCL", SWITCH_OF(enable_nccl_backends)},
    {"DTFFT_ENABLE_NVSHMEM", SWITCH_OF(enable_nvshmem_backends)},
#endif
};

static struct {
    bool is_set;
    int32_t value;
} readings[WD_LENGTH(variables)];

static pthread_once_t first_use = PTHREAD_ONCE_INIT;
static pthread_mutex_t lock = PTHREAD_MUTEX_INITIALIZER; /* guards the next two */
static wd_settings programs_settings;                    /* only its two configs are set */
static bool has_programs_settings;

static bool parse(const variable *row, const char *text, int32_t *value) {
    if (row->sort == BACKEND) {
        const wd_backend *backend = wd_backend_spelled(text);
        *value = backend ? backend->id : 0;
        return backend;
    }
    if (row->sort == COUNT) {
        char *end = NULL;
        long long number = strtoll(text, &end, 10);
        *value = (int32_t)number;
        return !*end && wd_is_between(number, row->values[0], INT32_MAX);
    }
    int index = strcasecmp(text, row->words[1]) == 0;
    *value = row->values[index];
    return strcasecmp(text, row->words[index]) == 0;
}

static void report_bad_value(const variable *row, const char *text) {
    char wanted[64] = "the name of a backend, such as mpi_p2p";
    if (row->sort == COUNT)
        snprintf(wanted, sizeof wanted, "a whole number from %d on", (int)row->values[0]);
    else if (row->sort != BACKEND)
        snprintf(wanted, sizeof wanted, "%s or %s", row->words[0], row->words[1]);
    if (wd_rank_in(MPI_COMM_WORLD) == 0)
        fprintf(stderr, "wefft: %s=%s is ignored; it takes %s\n", row->name, text, wanted);
}

/* Blanks around a value do not count, and an empty one is none. */
static void read_variables(void) {
    for (int i = 0; i < WD_LENGTH(variables); i++) {
        const char *text = getenv(variables[i].name);
        char word[64], more = 0;
        int found = text ? sscanf(text, "%63s %c", word, &more) : 0;
        if (found < 1)
            continue;
        readings[i].is_set = found == 1 && parse(&variables[i], word, &readings[i].value);
        if (!readings[i].is_set)
            report_bad_value(&variables[i], text);
    }
}

static void apply_variables(dtfft_config_t *config) {
    for (int i = 0; i < WD_LENGTH(variables); i++) {
        char *field = (char *)config + variables[i].offset;
        if (readings[i].is_set && variables[i].sort == SWITCH)
            *(bool *)field = readings[i].value;
        else if (readings[i].is_set)
            memcpy(field, &readings[i].value, sizeof readings[i].value);
    }
}

wd_settings wd_current_settings(void) {
    pthread_once(&first_use, read_variables);
    pthread_mutex_lock(&lock);
    wd_settings settings = has_programs_settings
                               ? programs_settings
                               : (wd_settings){.config = defaults, .older = older_defaults};
    pthread_mutex_unlock(&lock);
    dtfft_config_t *config = &settings.config;
    /* In the struct, MPI_DATATYPE cannot be told from a default. In a variable it is a choice. */
    dtfft_backend_t *backends[WD_FAMILIES] = {&config->backend, &config->reshape_backend};
    dtfft_backend_t unchosen[WD_FAMILIES];
    for (int family = 0; family < WD_FAMILIES; family++) {
        unchosen[family] = *backends[family];
        if (*backends[family] == DTFFT_BACKEND_MPI_DATATYPE)
            *backends[family] = DTFFT_BACKEND_NONE;
    }
    apply_variables(config);
#ifdef DTFFT_WITH_CUDA
    settings.platform = config->platform == DTFFT_PLATFORM_CUDA ? WEFFT_CUDA : WEFFT_HOST;
    settings.stream = settings.platform == WEFFT_CUDA ? config->stream : NULL;
#endif
    for (int family = 0; family < WD_FAMILIES; family++) {
        settings.is_chosen[family] = *backends[family] != DTFFT_BACKEND_NONE;
        settings.backend[family] =
            settings.is_chosen[family] ? *backends[family] : unchosen[family];
        if (settings.backend[family] == DTFFT_BACKEND_NONE)
            settings.backend[family] = settings.platform == WEFFT_HOST ? DTFFT_BACKEND_MPI_DATATYPE
                                                                       : DTFFT_BACKEND_MPI_P2P;
    }
    return settings;
}

dtfft_error_t dtfft_create_config(dtfft_config_t *config) {
    WD_REQUIRE(config, INVALID_USAGE);
    *config = defaults;
    return DTFFT_SUCCESS;
}

void dtfft_create_older_config(dtfft_older_config_t *older) {
    *older = older_defaults;
}

static dtfft_error_t check_config(const dtfft_config_t *config) {
    WD_REQUIRE(config->n_measure_warmup_iters >= 0, INVALID_MEASURE_WARMUP_ITERS);
    WD_REQUIRE(config->n_measure_iters >= 1, INVALID_MEASURE_ITERS);
#ifdef DTFFT_WITH_CUDA
    WD_REQUIRE(wd_is_between(config->platform, DTFFT_PLATFORM_HOST, DTFFT_PLATFORM_CUDA),
               INVALID_PLATFORM);
#endif
    WD_REQUIRE(wd_find_backend(config->backend) && wd_find_backend(config->reshape_backend),
               INVALID_BACKEND);
    WD_REQUIRE(wd_is_between(config->transpose_mode, DTFFT_TRANSPOSE_MODE_PACK,
                             DTFFT_TRANSPOSE_MODE_UNPACK),
               INVALID_TRANSPOSE_MODE);
    WD_REQUIRE(config->access_mode == DTFFT_ACCESS_MODE_WRITE ||
                   config->access_mode == DTFFT_ACCESS_MODE_READ,
               INVALID_ACCESS_MODE);
    return DTFFT_SUCCESS;
}

dtfft_error_t dtfft_set_older_config(const dtfft_config_t *config,
                                     const dtfft_older_config_t *older) {
    WD_REQUIRE(config, INVALID_USAGE);
    WD_REQUIRE(wd_mpi_is_alive(), MPI_FINALIZED);
    pthread_once(&first_use, read_variables);
    WD_TRY(check_config(config));
    pthread_mutex_lock(&lock);
    programs_settings = (wd_settings){.config = *config, .older = *older};
    has_programs_settings = true;
    pthread_mutex_unlock(&lock);
    return DTFFT_SUCCESS;
}

dtfft_error_t dtfft_set_config(const dtfft_config_t *config) {
    return dtfft_set_older_config(config, &older_defaults);
}
