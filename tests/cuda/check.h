/* How these programs fail and skip. A launcher ends the other ranks when one exits. */
#ifndef WEFFT_TESTS_CUDA_CHECK_H
#define WEFFT_TESTS_CUDA_CHECK_H

#include "cuda/driver/libraries.h"

#include <stdlib.h>
#include <string.h>

enum { SKIPPED = 77 };

static inline void check(bool holds, const char *claim, const char *detail, int line) {
    if (holds)
        return;
    fprintf(stderr, "FAILED at line %d: %s %s\n", line, claim, detail);
    exit(EXIT_FAILURE);
}

static inline void check_status(wefft_status status, const char *call, int line) {
    check(status == WEFFT_OK, call, wefft_error_message(), line);
}

#define CHECK(claim) check(claim, #claim, "", __LINE__)
#define CHECK_OK(call) check_status(call, #call, __LINE__)

/* Starts MPI, and ends the program as skipped if there is no GPU. */
static inline void start_on_gpu(void) {
    MPI_Init(NULL, NULL);
    if (wf_load_driver() == WEFFT_OK)
        return;
    const char *required = getenv("WEFFT_REQUIRE_GPU");
    check(!required || strcmp(required, "1") != 0, "a GPU is required:", wefft_error_message(),
          __LINE__);
    printf("skipped: %s\n", wefft_error_message());
    MPI_Finalize();
    exit(SKIPPED);
}

#endif
