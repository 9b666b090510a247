/* FFTW as the engine for a tile's complex transforms. It is loaded on first use, so that Wefft
 * brings no FFTW into a program that has another. */
#include "core/error.h"
#include "core/fork_locks.h"
#include "core/loader.h"
#include "core/sizes.h"
#include "host/plan_1d/plan_1d.h"

#include <fftw3.h>
#include <pthread.h>
#include <stdlib.h>

/* The two precisions' functions differ only in the types that their pointers have. */
typedef struct {
    __typeof__(&fftw_plan_many_dft) plan;
    __typeof__(&fftw_execute_dft) execute;
    __typeof__(&fftw_destroy_plan) destroy;
    const char *version;
} functions;

static functions fftw[2]; /* by whether they are for single precision */

#define SYMBOLS(prefix, table)                                                                     \
    (const wf_symbol[]) {                                                                          \
        {#prefix "_plan_many_dft", &(table).plan, false},                                          \
            {#prefix "_execute_dft", &(table).execute, false},                                     \
            {#prefix "_destroy_plan", &(table).destroy, false},                                    \
            {#prefix "_version", &(table).version, false}, {                                       \
            0                                                                                      \
        }                                                                                          \
    }

static wf_library libraries[2] = {
    {"FFTW", "fftw3", 3, WF_FFTW_FOLDER, .symbols = SYMBOLS(fftw, fftw[0])},
    {"FFTW", "fftw3f", 3, WF_FFTW_FOLDER, .symbols = SYMBOLS(fftwf, fftw[1])}};

/* Only FFTW's execution is thread-safe. */
WF_FORK_SAFE_MUTEX(planner_lock);

static wefft_status plan_lines(int64_t points, int lanes, bool single, void **plan) {
    WF_TRY(wf_library_load(&libraries[single]));
    /* An estimate never touches the array; it only shows FFTW how tiles are aligned. */
    void *tile =
        aligned_alloc(WF_CACHE_LINE, (size_t)wf_round_up(points * lanes * 16, WF_CACHE_LINE));
    if (!tile)
        return wf_out_of_memory("FFTW's planner");
    int length = (int)points;
    pthread_mutex_lock(&planner_lock);
    *plan = fftw[single].plan(1, &length, lanes, tile, NULL, lanes, 1, tile, NULL, lanes, 1,
                              FFTW_FORWARD, FFTW_ESTIMATE);
    pthread_mutex_unlock(&planner_lock);
    free(tile);
    return *plan ? WEFFT_OK : wf_fail(WEFFT_FAILED, "FFTW has no plan for length %d", length);
}

static void execute(void *plan, bool single, void *lines) {
    fftw[single].execute(plan, lines, lines);
}

static void destroy(void *plan, bool single) {
    pthread_mutex_lock(&planner_lock);
    fftw[single].destroy(plan);
    pthread_mutex_unlock(&planner_lock);
}

static const char *version(void) {
    return wf_library_load(&libraries[0]) == WEFFT_OK ? fftw[0].version : wefft_error_message();
}

const wf_foreign_engine wf_fftw_engine = {plan_lines, execute, destroy, version};
