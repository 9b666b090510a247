/* The stand-in for NVRTC 12.4 or 13.0. Its binaries are words, like "cubin sm_80 by NVRTC 13". */
#include "../mpi/harness.h"
#include "stand_in_driver.h"
#include "stand_ins.h"

#include <nvrtc.h>
#include <stdlib.h>
#include <string.h>

static int get_version(int *major, int *minor) {
    *major = stand_in_nvrtc_cuda;
    *minor = *major == 12 ? 4 : 0;
    return NVRTC_SUCCESS;
}

enum { ARCHITECTURES = 6 };

static const int *known_architectures(void) {
    static const int of_12[ARCHITECTURES] = {60, 70, 75, 80, 86, 90};
    static const int of_13[ARCHITECTURES] = {75, 80, 86, 90, 100, 120};
    return stand_in_nvrtc_cuda == 12 ? of_12 : of_13;
}

static int count_architectures(int *count) {
    *count = ARCHITECTURES;
    return NVRTC_SUCCESS;
}

static int list_architectures(int *list) {
    memcpy(list, known_architectures(), ARCHITECTURES * sizeof *list);
    return NVRTC_SUCCESS;
}

static _Thread_local text cubin, ptx;
static _Thread_local bool is_store;

/* As from NVRTC itself, a virtual architecture gives no cubin. */
static bool compile_for(const char *target) {
    cubin = strstr(target, "sm_") ? formatted("cubin %s by NVRTC %d", target, stand_in_nvrtc_cuda)
                                  : (text){0};
    ptx = formatted("PTX %s by NVRTC %d", target, stand_in_nvrtc_cuda);
    if (is_store)
        cubin = ptx = formatted(STORE_BINARY);
    for (int i = 0; i < ARCHITECTURES; i++)
        if (known_architectures()[i] == strtol(strchr(target, '_') + 1, NULL, 10))
            return true;
    return false;
}

static int get_binary_size(void *program, size_t *size) {
    (void)program;
    *size = sizeof(text);
    return NVRTC_SUCCESS;
}

static int get_cubin(void *program, text *binary) {
    (void)program;
    *binary = cubin;
    return NVRTC_SUCCESS;
}

static int get_ptx(void *program, text *binary) {
    (void)program;
    *binary = ptx;
    return NVRTC_SUCCESS;
}

static void inspect(const char *compiled) {
    stand_ins.tainted_compilations +=
        stand_ins.users_text && strstr(compiled, stand_ins.users_text) != NULL;
}

static int create_program(void **program, const char *source, const char *name, int count,
                          const char *const *headers) {
    (void)program;
    is_store = strcmp(name, "store.cu") == 0;
    inspect(source);
    inspect(name);
    for (int i = 0; i < count; i++)
        inspect(headers[i]);
    return 0;
}

static int compile_program(void *program, int count, const char *const *options) {
    (void)program;
    stand_ins.compilations++;
    for (int i = 0; i < count; i++) {
        inspect(options[i]);
        if (strstr(options[i], "-arch=") && !compile_for(strchr(options[i], '=') + 1))
            return NVRTC_ERROR_INVALID_OPTION;
    }
    void *volatile own_memory = malloc(1);
    bool has_memory = own_memory;
    free(own_memory);
    return has_memory ? NVRTC_SUCCESS : NVRTC_ERROR_OUT_OF_MEMORY;
}

const stand_in nvrtc_stand_ins[] = {STAND_IN(nvrtcCreateProgram, create_program),
                                    STAND_IN(nvrtcCompileProgram, compile_program),
                                    STAND_IN(nvrtcGetCUBINSize, get_binary_size),
                                    STAND_IN(nvrtcGetErrorString, get_library_text),
                                    STAND_IN(nvrtcGetCUBIN, get_cubin),
                                    STAND_IN(nvrtcGetPTXSize, get_binary_size),
                                    STAND_IN(nvrtcGetPTX, get_ptx),
                                    STAND_IN(nvrtcVersion, get_version),
                                    STAND_IN(nvrtcGetNumSupportedArchs, count_architectures),
                                    STAND_IN(nvrtcGetSupportedArchs, list_architectures),
                                    {0}};
