/* What the host's processor offers: its cache, and its vector sets. */
#include "host/processor.h"

#include "core/error.h"
#include "core/text.h"
#include "host/kernel.h"

#include <stdlib.h>
#include <strings.h>
#include <unistd.h>

extern const wf_host_kernel wf_kernel_avx512_f64, wf_kernel_avx512_f32, wf_kernel_avx2_f64,
    wf_kernel_avx2_f32, wf_kernel_portable_f64, wf_kernel_portable_f32;

enum { MODEL_SIZE = 128 };

int64_t wf_private_cache_bytes(void) {
    long bytes = sysconf(_SC_LEVEL2_CACHE_SIZE);
    return bytes > 0 ? bytes : 1 << 20;
}

int64_t wf_shared_cache_bytes(void) {
    long bytes = sysconf(_SC_LEVEL3_CACHE_SIZE);
    return bytes > 0 ? bytes : 32 << 20;
}

/* Arm's processors have a part number in place of a name. */
static void read_model(char model[MODEL_SIZE]) {
    FILE *file = fopen("/proc/cpuinfo", "re");
    char line[256];
    while (file && fgets(line, sizeof line, file))
        if (sscanf(line, "model name : %127[^\n]", model) == 1 ||
            sscanf(line, "CPU part : %127[^\n]", model) == 1)
            break;
    if (file)
        (void)fclose(file);
}

void wf_append_processor_model(char *text, size_t size) {
    char model[MODEL_SIZE] = "unknown processor";
    read_model(model);
    wf_append(text, size, "%s", model);
}

wefft_status wf_choose_kernel(bool single, const wf_host_kernel **kernel) {
    const struct {
        const char *name;
        const wf_host_kernel *kernels[2];
        bool runs_here;
    } sets[] = {
#ifdef __x86_64__
        {"avx512",
         {&wf_kernel_avx512_f64, &wf_kernel_avx512_f32},
         __builtin_cpu_supports("avx512f")},
        {"avx2",
         {&wf_kernel_avx2_f64, &wf_kernel_avx2_f32},
         __builtin_cpu_supports("avx2") && __builtin_cpu_supports("fma")},
#else
        {.name = "avx512"},
        {.name = "avx2"},
#endif
        {"portable", {&wf_kernel_portable_f64, &wf_kernel_portable_f32}, true},
    };
    const char *widest = getenv("WEFFT_VECTORS");
    bool is_allowed = !widest || !*widest;
    for (size_t i = 0; i < sizeof sets / sizeof *sets; i++) {
        is_allowed = is_allowed || strcasecmp(widest, sets[i].name) == 0;
        *kernel = sets[i].kernels[single];
        if (is_allowed && sets[i].runs_here)
            return WEFFT_OK;
    }
    return wf_fail(WEFFT_INVALID, "WEFFT_VECTORS is \"%.80s\"; it takes avx512, avx2 or portable",
                   widest);
}
