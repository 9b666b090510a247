/* The stand-in for NVRTC. */
#include "stand_ins.h"

#include <nvrtc.h>
#include <stdlib.h>
#include <string.h>

static int get_binary_size(void *program, size_t *size) {
    (void)program;
    *size = 1;
    return 0;
}

static int get_binary(void *program, char *binary) {
    (void)program;
    *binary = 0;
    return 0;
}

static void inspect(const char *compiled) {
    stand_ins.tainted_compilations +=
        stand_ins.users_text && strstr(compiled, stand_ins.users_text) != NULL;
}

static int create_program(void **program, const char *source, const char *name, int count,
                          const char *const *headers) {
    (void)program;
    inspect(source);
    inspect(name);
    for (int i = 0; i < count; i++)
        inspect(headers[i]);
    return 0;
}

static int compile_program(void *program, int count, const char *const *options) {
    (void)program;
    stand_ins.compilations++;
    for (int i = 0; i < count; i++)
        inspect(options[i]);
    void *volatile own_memory = malloc(1);
    bool has_memory = own_memory;
    free(own_memory);
    return has_memory ? NVRTC_SUCCESS : NVRTC_ERROR_OUT_OF_MEMORY;
}

const stand_in nvrtc_stand_ins[] = {
    STAND_IN(nvrtcCreateProgram, create_program), STAND_IN(nvrtcCompileProgram, compile_program),
    STAND_IN(nvrtcGetCUBINSize, get_binary_size), STAND_IN(nvrtcGetErrorString, get_library_text),
    STAND_IN(nvrtcGetCUBIN, get_binary),          {0}};
