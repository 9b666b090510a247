/* The Fourier transform of one long line: the four-step method's two levels, within Bluestein's
 * method and the step for pairs of reals. The pass's threads share each step. */
#include "host/four_step/four_step_parts.h"

#include "host/threads.h"

#include <string.h>

typedef struct {
    wf_range_work *step;
    const void *context;
    int64_t count, least;
} spread_step;

/* The last range takes the remainder. */
static void take_ranges(const void *context, wf_sharer sharer) {
    const spread_step *self = context;
    int64_t units = wf_max(1, self->count / self->least);
    for (wf_work_range taken; wf_take_work(&sharer, units, &taken);)
        self->step(self->context,
                   (wf_work_range){taken.begin * self->least,
                                   taken.end == units ? self->count : taken.end * self->least},
                   sharer.thread);
}

void wf_spread(const wf_four_step_pass *pass, wf_range_work *step, const void *context,
               int64_t count, int64_t least) {
    wf_run_on_threads(pass->threads, true, take_ranges,
                      &(spread_step){step, context, count, least});
}

typedef struct {
    const wf_host_pass *level;
    wf_pass_job job;
    int64_t thread_bytes;
} level_job;

static void run_panels(const void *context, wf_work_range panels, int thread) {
    const level_job *self = context;
    wf_pass_job job = self->job;
    wf_worker worker = {0};
    job.first_panel = panels.begin;
    job.end_panel = panels.end;
    job.scratch += thread * self->thread_bytes;
    wf_host_pass_run(self->level, &job, &worker);
    wf_worker_finish(self->level->request.kernel, &worker);
}

static void run_level(const wf_line_job *line, int index, wf_pass_job job) {
    const wf_four_step_pass *pass = line->pass;
    job.region = pass->natural.region;
    job.scratch = line->level_scratch;
    wf_spread(pass, run_panels, &(level_job){&pass->levels[index], job, pass->level_bytes},
              wf_panel_count(&pass->levels[index], &job.region), 1);
}

void wf_run_levels(const wf_line_job *job) {
    const wf_four_step_pass *pass = job->pass;
    void *between = pass->levels_are_in_place ? job->entries : job->transposed;
    void *entries = job->entries;
    bool has_pieces = job->piece_count > 0;
    run_level(job, 0,
              (wf_pass_job){.source = {(char *)job->from, &pass->natural},
                            .piece_count = 1,
                            .piece_views = &pass->transposed,
                            .piece_addresses = &between});
    run_level(job, 1,
              (wf_pass_job){.source = {between, &pass->transposed},
                            .piece_count = has_pieces ? job->piece_count : 1,
                            .piece_views = has_pieces ? job->piece_views : &pass->result,
                            .piece_addresses = has_pieces ? job->piece_addresses : &entries});
}

/* Entries beyond the factors become zero. */
typedef struct {
    const wf_line_job *job;
    const void *factors;
    int64_t factor_count;
    bool conjugates_before, conjugates_after;
} product;

static void multiply_range(const void *context, wf_work_range range, int thread) {
    (void)thread;
    const product *self = context;
    const wf_four_step_pass *pass = self->job->pass;
    int64_t entry_bytes = 2 * pass->scalar_bytes;
    int64_t end = wf_max(range.begin, wf_min(range.end, self->factor_count));
    if (end > range.begin)
        pass->request.kernel->four_step->multiply(self->job->entries, self->factors,
                                                  (wf_work_range){range.begin, end},
                                                  self->conjugates_before, self->conjugates_after);
    memset(self->job->entries + end * entry_bytes, 0, (size_t)((range.end - end) * entry_bytes));
}

static void multiply(product factors, int64_t count) {
    wf_spread(factors.job->pass, multiply_range, &factors, count, WF_SPREAD_ENTRIES);
}

/* The levels run forward only; a conjugation on either side makes that a backward transform. */
static void convolve_with_chirp(const wf_line_job *job) {
    const wf_four_step_pass *pass = job->pass;
    const wf_chirp_tables *tables = pass->bluestein;
    bool is_backward = pass->maps->direction == WEFFT_BACKWARD;
    multiply((product){job, tables->chirp, pass->points, is_backward, false}, pass->size);
    wf_run_levels(job);
    multiply((product){job, tables->spectrum, pass->size, false, true}, pass->size);
    wf_run_levels(job);
    multiply((product){job, tables->chirp, pass->points, true, is_backward}, pass->points);
}

static void r2c_range(const void *context, wf_work_range range, int thread) {
    (void)thread;
    const wf_line_job *job = context;
    const wf_four_step_pass *pass = job->pass;
    pass->request.kernel->four_step->r2c_step(pass->maps, pass->points, job->from, job->entries,
                                              range);
}

static void r2c_step_if(wefft_direction direction, wf_line_job *job) {
    const wf_four_step_pass *pass = job->pass;
    if (!pass->maps->pairs_reals || pass->maps->direction != direction)
        return;
    wf_spread(pass, r2c_range, job, pass->points / 2 + 1, WF_SPREAD_ENTRIES);
    job->from = job->entries;
}

void wf_transform_line(wf_line_job job) {
    r2c_step_if(WEFFT_BACKWARD, &job);
    if (job.pass->bluestein)
        convolve_with_chirp(&job);
    else
        wf_run_levels(&job);
    job.from = job.entries;
    r2c_step_if(WEFFT_FORWARD, &job);
}
