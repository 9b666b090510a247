/* Copying between the rows of a split real line's matrix and its half spectrum. */
#include "host/sweep/hermitian.h"

#include "planner/hermitian.h"

#include <string.h>

/* Complex elements, `step` bytes apart. */
typedef struct {
    char *first;
    int64_t step;
} run;

static run moved_on(run elements, int64_t count) {
    return (run){elements.first + count * elements.step, elements.step};
}

/* Flips a bit of each element's last word: the sign of its imaginary part, or none. */
static inline __attribute__((always_inline)) void copy_words(const char *restrict from,
                                                             int64_t from_step, char *restrict to,
                                                             int64_t to_step, int64_t count,
                                                             int64_t bytes, uint64_t flip) {
    for (int64_t i = 0; i < count; i++) {
        uint64_t words[2];
        memcpy(words, from + i * from_step, (size_t)bytes);
        words[bytes / 8 - 1] ^= flip;
        memcpy(to + i * to_step, words, (size_t)bytes);
    }
}

/* The compiler vectorises the loops whose steps it knows. */
static inline __attribute__((always_inline)) void copy_sized(run from, run to, int64_t count,
                                                             int64_t bytes, uint64_t flip) {
    if (to.step < 0) {
        from = (run){moved_on(from, count - 1).first, -from.step};
        to = (run){moved_on(to, count - 1).first, -to.step};
    }
    if (to.step == bytes && from.step == bytes && !flip)
        memcpy(to.first, from.first, (size_t)(count * bytes));
    else if (to.step == bytes && from.step == -bytes)
        copy_words(from.first, -bytes, to.first, bytes, count, bytes, flip);
    else
        copy_words(from.first, from.step, to.first, to.step, count, bytes, flip);
}

static void copy_run(run from, run to, int64_t count, bool is_single, bool conjugates) {
    uint64_t flip = 0;
    if (conjugates)
        memcpy(&flip, is_single ? (void *)(float[]){0, -0.0F} : (void *)&(double){-0.0},
               sizeof flip);
    if (is_single)
        copy_sized(from, to, count, sizeof(float[2]), flip);
    else
        copy_sized(from, to, count, sizeof(double[2]), flip);
}

static void double_element(char *element, bool is_single) {
    for (int part = 0; part < 2; part++)
        if (is_single)
            ((float *)element)[part] *= 2;
        else
            ((double *)element)[part] *= 2;
}

/* For a frequency that is its own conjugate. */
static void copy_real_part(run from, run to, size_t scalar_bytes) {
    memcpy(to.first, from.first, scalar_bytes);
    memset(to.first + scalar_bytes, 0, scalar_bytes);
}

/* `spectrum` begins at the row's frequency, and goes the row's way. */
static void copy_row(const wf_sweep *sweep, int64_t index, run row, run spectrum) {
    wf_split split = sweep->hermitian;
    bool is_forward = sweep->direction == WEFFT_FORWARD, is_odd = index % 2;
    size_t scalar_bytes = (size_t)wf_scalar_bytes(sweep->source_type);
    run from = is_forward ? row : spectrum, to = is_forward ? spectrum : row;
    int64_t frequency = wf_row_frequency(split, index), length = split.first * split.second;
    int64_t last = (split.first - (is_forward && is_odd)) / 2;
    copy_run(moved_on(from, is_odd), moved_on(to, is_odd), last + !is_odd, sweep->is_single,
             is_odd);
    if (!is_odd && 2 * (frequency + last) == length)
        copy_real_part(moved_on(from, last), moved_on(to, last), scalar_bytes);
    if (frequency == 0 || 2 * frequency == length)
        copy_real_part(from, to, scalar_bytes);
    else if (!is_forward && is_odd)
        memset(to.first, 0, 2 * scalar_bytes);
    else if (!is_forward)
        double_element(to.first, sweep->is_single);
}

void wf_run_hermitian_step(const wf_sweep *sweep, const wf_array *source, const wf_array *target,
                           wf_sharer *sharer) {
    const wf_array *matrix = sweep->direction == WEFFT_FORWARD ? source : target;
    const wf_array *line = sweep->direction == WEFFT_FORWARD ? target : source;
    const wf_region *box = &matrix->view->region;
    const int64_t *in_matrix = matrix->view->stride, *in_line = line->view->stride;
    int64_t bytes = wf_element_bytes(sweep->source_type), rows = box->count[0];
    for (wf_work_range taken; wf_take_work(sharer, rows * box->count[WF_BATCH_AXIS], &taken);)
        for (int64_t i = taken.begin; i < taken.end; i++) {
            int64_t field = i / rows, index = box->start[0] + i % rows;
            int64_t place = wf_row_frequency(sweep->hermitian, index) - line->view->region.start[0];
            int64_t row_offset = field * in_matrix[WF_BATCH_AXIS] + i % rows * in_matrix[0];
            int64_t line_offset = field * in_line[WF_BATCH_AXIS] + place * in_line[0];
            copy_row(sweep, index, (run){matrix->first + row_offset * bytes, in_matrix[1] * bytes},
                     (run){line->first + line_offset * bytes,
                           (index % 2 ? -bytes : bytes) * in_line[0]});
        }
}
