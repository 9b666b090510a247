/* FFTW as the engine for a tile's complex transforms. */
#include "core/error.h"
#include "core/fork_locks.h"
#include "core/sizes.h"
#include "host/plan_1d/plan_1d.h"

#include <fftw3.h>
#include <pthread.h>
#include <stdlib.h>

/* Only FFTW's execution is thread-safe. */
WF_FORK_SAFE_MUTEX(planner_lock);

static wefft_status plan_lines(int64_t points, int lanes, bool single, void **plan) {
    /* An estimate never touches the array; it only shows FFTW how tiles are aligned. */
    void *tile =
        aligned_alloc(WF_CACHE_LINE, (size_t)wf_round_up(points * lanes * 16, WF_CACHE_LINE));
    if (!tile)
        return wf_out_of_memory("FFTW's planner");
    int length = (int)points;
    pthread_mutex_lock(&planner_lock);
    if (single)
        *plan = fftwf_plan_many_dft(1, &length, lanes, tile, NULL, lanes, 1, tile, NULL, lanes, 1,
                                    FFTW_FORWARD, FFTW_ESTIMATE);
    else
        *plan = fftw_plan_many_dft(1, &length, lanes, tile, NULL, lanes, 1, tile, NULL, lanes, 1,
                                   FFTW_FORWARD, FFTW_ESTIMATE);
    pthread_mutex_unlock(&planner_lock);
    free(tile);
    return *plan ? WEFFT_OK : wf_fail(WEFFT_FAILED, "FFTW has no plan for length %d", length);
}

static void execute(void *plan, bool single, void *lines) {
    if (single)
        fftwf_execute_dft(plan, lines, lines);
    else
        fftw_execute_dft(plan, lines, lines);
}

static void destroy(void *plan, bool single) {
    pthread_mutex_lock(&planner_lock);
    if (single)
        fftwf_destroy_plan(plan);
    else
        fftw_destroy_plan(plan);
    pthread_mutex_unlock(&planner_lock);
}

static const char *version(void) {
    return fftw_version;
}

const wf_foreign_engine wf_fftw_engine = {plan_lines, execute, destroy, version};
