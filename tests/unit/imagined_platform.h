/* A platform for the planner's tests: any two passes share a sweep, and arrays are padded. */
#ifndef TESTS_UNIT_IMAGINED_PLATFORM_H
#define TESTS_UNIT_IMAGINED_PLATFORM_H

#include "planner/traits.h"

static inline bool shares_in_pairs(const wf_sweep_candidate *candidate) {
    return candidate->pass_count == 2;
}

static inline wf_storage pads(const wf_pass *passes, int count, int64_t element_bytes) {
    (void)passes;
    (void)count;
    (void)element_bytes;
    return (wf_storage){.is_padded = true};
}

#define IMAGINED_PLATFORM .shares_sweep = shares_in_pairs, .choose_storage = pads, .workers = 1

#endif
