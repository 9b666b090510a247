/* Compiles every form of every kernel with NVRTC. Needs no GPU. */
#include "check.h"

#include "core/sizes.h"
#include "cuda/copier.h"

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
static void compile_copies(wefft_type type) {
    static const wf_launch_shape shapes[] = {
        {32, 32, 256}, {8, 8, 64}, {32, 16, 256}, {64, 32, 1024}, {32, 64, 32}};
    static int turn;
    for (int elements = 1; elements * wf_element_bytes(type) <= 16; elements *= 2) {
        for (int flags = 0; flags < 4; flags++, turn++) {
            wf_copy_form form = {type,           elements,       3 + turn % 6,
                                 flags / 2 == 1, flags % 2 == 1, shapes[turn % 5]};
            compile(wf_copy_kernel(&form), turn % 5 == 0 ? AMPERE : HOPPER);
        }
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
    for (wefft_type type = WEFFT_F64; type <= WEFFT_C64; type++)
        compile_copies(type);
    for (wefft_type type = WEFFT_C128; type <= WEFFT_C64; type++) {
        compile(wf_scalar_kernel(&wf_bluestein_source, type), HOPPER);
        compile(wf_scalar_kernel(&wf_hermitian_source, type), HOPPER);
    }
    check_that_a_failure_carries_the_log();
    return EXIT_SUCCESS;
}
