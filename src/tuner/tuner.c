/* Consulting wisdom, searching if that has no answer, and adding the result to it. */
#include "tuner/tuner.h"

#include "comm/agree.h"
#include "comm/collectives.h"
#include "core/clock.h"
#include "tuner/log.h"
#include "tuner/ranking.h"
#include "tuner/search.h"
#include "tuner/space.h"
#include "tuner/wisdom_file.h"
#include "tuner/wisdom_key.h"

#include <math.h>
#include <stdlib.h>
#include <string.h>

typedef struct {
    const wf_request *request;
    const wf_options *given;
    const wf_audience *audience;
    FILE *progress;
    wf_clock clock;
    wf_depth depth;
    bool has_wisdom, moves_boxes;
    const char *path; /* of the wisdom, on rank 0 alone */
    wf_wisdom_key key;
} job;

/* Rank 0 alone says whether there is wisdom, and whether the effort is the program's own. */
static wefft_status settle_terms(job *self) {
    const wf_request *request = self->request;
    const wf_options *given = self->given;
    const wf_tuning *tuning = &given->tuning;
    const wf_platform *platform = NULL;
    WF_TRY(wf_find_platform(request->problem.platform, &platform));
    int terms[2] = {*tuning->wisdom != '\0', tuning->program_effort > WF_ESTIMATE};
    WF_TRY(wf_broadcast(request->team.comm, terms, sizeof terms, 0));
    self->has_wisdom = terms[0];
    self->path = self->has_wisdom && request->team.rank == 0 ? tuning->wisdom : NULL;
    self->moves_boxes = terms[1] && tuning->effort > WF_ESTIMATE && given->grid.length == 0 &&
                        !self->request->problem.halo.is_wanted &&
                        !(request->given[WEFFT_IN].regions && request->given[WEFFT_OUT].regions);
    bool wants_kernels = tuning->tune_kernels == WF_SWITCH_AUTO
                             ? tuning->effort == WF_PATIENT
                             : tuning->tune_kernels == WF_SWITCH_ON;
    self->depth = (wf_depth){tuning->effort,
                             wants_kernels && platform->rank_launch_shapes &&
                                 given->launch_shape.threads == 0,
                             tuning->time_limit};
    return WEFFT_OK;
}

static wefft_status open_chosen(const job *self, wf_options options, wf_instance *instance) {
    options.log = self->given->log;
    options.tuning.effort = WF_ESTIMATE;
    if (options.tuning.tune_kernels == WF_SWITCH_ON)
        options.tuning.tune_kernels = WF_SWITCH_AUTO;
    return wf_instance_open(self->request, &options, instance);
}

typedef struct {
    wf_standing standing;
    char choice[WF_OPTIONS_TEXT_SIZE];
} answer;

/* Moves on to the next entry that answers. Damage to the file is a failure. */
static wefft_status recall_next(const job *self, answer *next) {
    MPI_Comm comm = self->request->team.comm;
    wf_wisdom_entry entry = {0};
    wefft_status status = WEFFT_OK;
    if (self->path)
        status = wf_wisdom_find(self->path, &self->key, &self->depth, &entry, &next->standing);
    WF_TRY(wf_agree(comm, status));
    memcpy(next->choice, entry.choice, sizeof next->choice);
    return wf_broadcast(comm, next, sizeof *next, 0);
}

/* A choice that cannot work here, as when a library has gone, is passed over. */
static bool follow_wisdom(const job *self, const char *choice, wf_instance *instance) {
    wf_options options = *self->given;
    wefft_status status = wf_agree(self->request->team.comm, wf_options_apply(choice, &options));
    if (status == WEFFT_OK)
        status = wf_check_choice(self->request, self->given, self->moves_boxes, &options);
    if (status == WEFFT_OK)
        status = open_chosen(self, options, instance);
    if (status == WEFFT_OK) {
        wf_log(self->progress, "chosen from wisdom: %s", choice);
        return true;
    }
    wf_log(self->progress, "wisdom's %s is passed over: %s", choice, wefft_error_message());
    wf_instance_close(instance);
    return false;
}

/* Follows the best entry that works here. A plan that is to search anyway only checks the file. */
static wefft_status consult_wisdom(job *self, wf_instance *instance, bool *is_followed) {
    WF_TRY(wf_make_wisdom_key(self->request, self->given, self->moves_boxes, &self->key));
    answer next = {.standing = INT64_MAX};
    WF_TRY(recall_next(self, &next));
    if (self->path && next.standing == 0)
        wf_log(self->progress, "the wisdom file \"%s\" has no entry for this plan", self->path);
    while (next.standing > 0 && !self->audience) {
        *is_followed = follow_wisdom(self, next.choice, instance);
        if (*is_followed)
            break;
        WF_TRY(recall_next(self, &next));
    }
    return WEFFT_OK;
}

/* A search that could move the boxes also has an answer for plans that may not. */
static wefft_status remember(const job *self, const wf_trials *trials) {
    wf_wisdom_entry entries[2];
    int count = 0;
    for (int moves_boxes = self->moves_boxes; moves_boxes >= 0; moves_boxes--) {
        const wf_candidate *best = wf_leader(trials, !moves_boxes);
        if (!best)
            continue;
        wf_wisdom_entry *entry = &entries[count++];
        *entry =
            (wf_wisdom_entry){.key = self->key, .depth = self->depth, .seconds = best->seconds};
        entry->key.moves_boxes = moves_boxes;
        memcpy(entry->choice, best->name, sizeof entry->choice);
        if (!trials->is_cut_short)
            entry->depth.time_limit = INFINITY;
    }
    if (count == 0)
        return WEFFT_OK;
    wefft_status status = wf_wisdom_add(self->path, entries, count);
    if (status != WEFFT_OK)
        return wf_fail(status, "%s; tuning chose %s", wefft_error_message(), entries[0].choice);
    wf_log(self->progress, "added to the wisdom file \"%s\"", self->path);
    return WEFFT_OK;
}

static wefft_status run_trials(const job *self, wf_trials *trials, wf_options *chosen) {
    const wf_team *team = &self->request->team;
    trials->request = self->request;
    trials->given = self->given;
    trials->has_two_prizes = self->has_wisdom && self->moves_boxes;
    trials->progress = self->progress;
    trials->clock = self->clock;
    WF_TRY(wf_search(trials, &self->depth, self->moves_boxes));
    const wf_candidate *winner = wf_leader(trials, false);
    if (winner) {
        *chosen = winner->options;
        wf_log(self->progress, "%6.2f s, chosen: %s", trials->clock.elapsed, winner->name);
    } else {
        wf_log(self->progress, "no candidate was timed, so the default stands");
    }
    if (self->audience && team->rank == 0)
        wf_print_ranking(trials, self->audience->ranking);
    return wf_agree(team->comm, self->path ? remember(self, trials) : WEFFT_OK);
}

static wefft_status search(const job *self, wf_instance *instance) {
    wf_trials *trials = calloc(1, sizeof *trials);
    wefft_status status = trials ? WEFFT_OK : wf_out_of_memory("the tuner's candidates");
    if (status == WEFFT_OK && self->path)
        status = wf_wisdom_check_writable(self->path);
    status = wf_agree(self->request->team.comm, status);
    wf_options chosen = *self->given;
    if (status == WEFFT_OK)
        status = run_trials(self, trials, &chosen);
    free(trials);
    return status == WEFFT_OK ? open_chosen(self, chosen, instance) : status;
}

wefft_status wf_tune(const wf_request *request, const wf_options *options,
                     const wf_audience *audience, wf_instance *instance) {
    const wf_team *team = &request->team;
    job self = {request, options, audience, .clock = {team->comm, wf_seconds(), 0}};
    if (team->rank == 0 && options->log)
        self.progress = stderr;
    if (team->rank == 0 && audience && audience->progress)
        self.progress = audience->progress;
    WF_TRY(settle_terms(&self));
    bool is_followed = false;
    if (self.has_wisdom)
        WF_TRY(consult_wisdom(&self, instance, &is_followed));
    if (is_followed)
        return WEFFT_OK;
    if (audience || self.depth.effort > WF_ESTIMATE || self.depth.times_kernels)
        return search(&self, instance);
    return open_chosen(&self, *options, instance);
}
