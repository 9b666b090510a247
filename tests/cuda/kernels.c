/* Compiles every form of every kernel with NVRTC. Needs no GPU. */
#include "check.h"

#include "core/sizes.h"
#include "cuda/copier.h"
#include "cuda/mapper.h"

#include <string.h>

enum { AMPERE = 80, HOPPER = 90 };

static void compile(wf_kernel kernel, int architecture) {
    char *cubin = NULL;
    CHECK_OK(wf_kernel_compile(&kernel, architecture, &cubin));
    CHECK(memcmp(cubin, "\177ELF", 4) == 0);
    free(cubin);
    printf("%s %s for sm_%d\n", kernel.source->name, kernel.definitions, architecture);
}

/* The forms take the depths of the loops and the launch shapes in turn. */
static void compile_copies(wefft_type from, wefft_type to, double scale, wf_effect effect) {
    static const wf_launch_shape shapes[] = {
        {32, 32, 256}, {8, 8, 64}, {32, 16, 256}, {64, 32, 1024}, {32, 64, 32}};
    static int turn;
    int64_t bytes = wf_max(wf_element_bytes(from), wf_element_bytes(to));
    for (int elements = 1; elements * bytes <= 16; elements *= 2) {
        for (int transposes = 0; transposes <= (elements == 1); transposes++, turn++) {
            wf_copy_form form = {
                {from, to, scale, effect}, elements, 3 + turn % 7, transposes, shapes[turn % 5]};
            compile(wf_copy_kernel(&form), turn % 5 == 0 ? AMPERE : HOPPER);
        }
    }
}

static void compile_copies_of(wefft_type type) {
    compile_copies(type, type, 1, WF_STORE);
    compile_copies(type, type, 2, WF_STORE);
    compile_copies(type, type, 1, WF_ADD);
    compile_copies(type, type, 1, WF_MULTIPLY);
    if (wf_is_complex(type))
        compile_copies(wf_type_of(wf_is_single(type), false), type, 1, WF_MULTIPLY);
    compile_copies(type, wf_type_of(!wf_is_single(type), wf_is_complex(type)),
                   wf_is_single(type) ? 1 : 2, WF_STORE);
}

/* Both precisions, and both casts. */
static void compile_maps_to(wefft_type type) {
    for (int terms = 1; terms <= 4; terms *= 2) {
        compile(wf_map_kernel(&(wf_map_form){WEFFT_C128, type, terms}), HOPPER);
        compile(wf_map_kernel(&(wf_map_form){WEFFT_C64, type, terms}),
                terms == 2 ? AMPERE : HOPPER);
    }
}

static void check_that_a_failure_carries_the_log(void) {
    wf_kernel kernel = {&wf_hermitian_source, "-DSCALAR=no_such_type", 0};
    char *cubin = NULL;
    CHECK(wf_kernel_compile(&kernel, HOPPER, &cubin) == WEFFT_FAILED);
    CHECK(strstr(wefft_error_message(), "\"no_such_type\" is undefined") != NULL);
    free(cubin);
}

int main(void) {
    if (wf_load_nvrtc() != WEFFT_OK) {
        printf("skipped: %s\n", wefft_error_message());
        return SKIPPED;
    }
    for (wefft_type type = WEFFT_F64; type <= WEFFT_C64; type++) {
        compile_copies_of(type);
        compile_maps_to(type);
    }
    for (wefft_type type = WEFFT_C128; type <= WEFFT_C64; type++) {
        compile(wf_scalar_kernel(&wf_bluestein_source, type), HOPPER);
        compile(wf_scalar_kernel(&wf_hermitian_source, type), HOPPER);
    }
    check_that_a_failure_carries_the_log();
    return EXIT_SUCCESS;
}
