/* What the recording profiler has seen. */
#ifndef WEFFT_TESTS_CUDA_NVTX_RECORDER_H
#define WEFFT_TESTS_CUDA_NVTX_RECORDER_H

enum { LONGEST_NAME = 256, MOST_DOMAINS = 16, MOST_RANGES = 4096 };

typedef struct {
    const char *domain; /* its name; NULL for the default domain */
    char name[LONGEST_NAME];
    int ends;
} recorded_range;

typedef struct {
    int domain_count, range_count;
    char domains[MOST_DOMAINS][LONGEST_NAME];
    recorded_range ranges[MOST_RANGES];
} recording;

extern recording nvtx_recording;

#endif
