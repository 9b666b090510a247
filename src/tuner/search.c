/* The product of all options is too large to time. So each variation changes one option of the best
 * few candidates so far, and the options that matter most come first. */
#include "tuner/search.h"

#include "comm/agree.h"
#include "comm/collectives.h"
#include "tuner/ranking.h"
#include "tuner/space.h"

#include <math.h>

/* The rest of a time limit is the final's. */
static const double share_before_final = 0.75;

enum { MOST_SEEDS = 3 };

typedef struct {
    wf_trials *trials;
    const wf_options *given;
    wefft_platform platform;
    wf_space space;
} search;

typedef struct {
    bool (*applies)(const search *state, const wf_candidate *seed);
    wefft_status (*vary)(const search *state, const wf_candidate *seed);
    bool seeds_default; /* the first candidate is a seed too, however slow */
    int seeds;          /* at most; the best to which it applies is one, however slow */
    double seed_ratio;  /* over the leader's time, for the others */
} variation;

static bool always(const search *state, const wf_candidate *seed) {
    (void)state;
    (void)seed;
    return true;
}

static wefft_status vary_cut(const search *state, const wf_candidate *seed) {
    wf_options options = seed->options;
    for (const wf_cut *cut = state->space.cuts; cut < state->space.cuts + state->space.cut_count;
         cut++) {
        options.grid = cut->grid;
        options.slab = cut->slab;
        WF_TRY(wf_enter_candidate(state->trials, &options, cut->keeps_boxes));
    }
    return WEFFT_OK;
}

/* One that was skipped may fit with another transport. */
static bool may_exchange(const search *state, const wf_candidate *seed) {
    (void)state;
    return seed->has_exchange || *seed->why_skipped;
}

/* A transport that has failed once is tried neither with other cuts nor in a pair. */
static bool is_ruled_out(const wf_trials *trials, wf_transport_set set) {
    for (int i = 1; i < trials->count; i++) {
        const wf_candidate *tried = &trials->candidates[i];
        int named = tried->options.transport.named;
        if (tried->cannot_work && named && (named & ~set.named) == 0)
            return true;
    }
    return false;
}

static wefft_status vary_transport(const search *state, const wf_candidate *seed) {
    wf_options options = seed->options;
    for (int i = 0; i < state->space.transport_count; i++) {
        options.transport = state->space.transports[i];
        if (!is_ruled_out(state->trials, options.transport))
            WF_TRY(wf_enter_candidate(state->trials, &options, seed->keeps_boxes));
    }
    return WEFFT_OK;
}

static bool has_datatype_variants(const search *state, const wf_candidate *seed) {
    bool sends_from_source = false;
    for (int id = 0; id < WF_TRANSPORT_COUNT; id++) {
        const wf_transport *table = wf_find_transport(state->platform, id);
        sends_from_source |= seed->options.transport.named >> id & 1 && table &&
                             table->capabilities.sends_from_source;
    }
    return seed->is_in && sends_from_source &&
           (seed->has_bare_exchange[WEFFT_FORWARD] || seed->has_bare_exchange[WEFFT_BACKWARD]);
}

static wefft_status vary_datatype_variants(const search *state, const wf_candidate *seed) {
    wf_options options = seed->options;
    for (int variants = 0; variants < 4; variants++) {
        for (int direction = WEFFT_FORWARD; direction <= WEFFT_BACKWARD; direction++)
            if (seed->has_bare_exchange[direction] &&
                state->given->reordering[direction] == WF_REORDER_AUTO)
                options.reordering[direction] =
                    variants >> direction & 1 ? WF_REORDER_IN_RECEIVE : WF_REORDER_IN_SEND;
        WF_TRY(wf_enter_candidate(state->trials, &options, seed->keeps_boxes));
    }
    return WEFFT_OK;
}

static bool has_free_chunks(const search *state, const wf_candidate *seed) {
    return seed->is_in && seed->has_exchange && state->given->chunks == 0 &&
           wf_message_transports(state->platform, seed->options.transport);
}

static wefft_status vary_chunks(const search *state, const wf_candidate *seed) {
    wf_options options = seed->options;
    for (options.chunks = 1; options.chunks <= 32; options.chunks *= 2)
        WF_TRY(wf_enter_candidate(state->trials, &options, seed->keeps_boxes));
    return WEFFT_OK;
}

static bool has_free_engine(const search *state, const wf_candidate *seed) {
    return seed->is_in && state->given->engine == WF_ENGINE_AUTO &&
           state->trials->request->problem.transformed;
}

static wefft_status vary_engine(const search *state, const wf_candidate *seed) {
    wf_options options = seed->options;
    for (options.engine = 0; options.engine < WF_ENGINE_COUNT; options.engine++)
        if (wf_engine_row(options.engine)->needs[state->platform])
            WF_TRY(wf_enter_candidate(state->trials, &options, seed->keeps_boxes));
    return WEFFT_OK;
}

static bool has_free_strategy(const search *state, const wf_candidate *seed) {
    return seed->is_in && state->platform == WEFFT_HOST &&
           state->given->strategy == WF_STRATEGY_AUTO;
}

static wefft_status vary_strategy(const search *state, const wf_candidate *seed) {
    wf_options options = seed->options;
    for (options.strategy = WF_CACHED; options.strategy < WF_STRATEGIES; options.strategy++)
        WF_TRY(wf_enter_candidate(state->trials, &options, seed->keeps_boxes));
    return WEFFT_OK;
}

static bool was_timed(const search *state, const wf_candidate *seed) {
    (void)state;
    return seed->is_in;
}

typedef struct {
    int count;
    wf_launch_shape shapes[WF_MOST_KERNEL_CANDIDATES];
} shape_list;

/* Ranks differ in their kernels. The list is that of the first rank among those with the most. */
static wefft_status list_launch_shapes(const search *state, const wf_candidate *seed,
                                       shape_list *list) {
    const wf_team *team = &state->trials->request->team;
    wf_options options = seed->options;
    options.has_given_workspace = true;
    wf_instance instance = {0};
    if (wf_instance_open(state->trials->request, &options, &instance) == WEFFT_OK) {
        instance.platform->enter(instance.context);
        list->count = instance.platform->rank_launch_shapes(instance.context, list->shapes,
                                                            options.tuning.kernel_candidates);
        instance.platform->leave(instance.context);
    }
    wf_instance_close(&instance);
    int longest[2] = {list->count, team->rank};
    WF_TRY(wf_allreduce(team->comm, longest, 1, MPI_2INT, MPI_MAXLOC));
    WF_TRY(wf_broadcast(team->comm, list, sizeof *list, longest[1]));
    return wf_read_clock(&state->trials->clock);
}

static wefft_status vary_launch_shape(const search *state, const wf_candidate *seed) {
    shape_list list = {0};
    if (wf_has_time(state->trials))
        WF_TRY(list_launch_shapes(state, seed, &list));
    wf_options options = seed->options;
    for (int i = 0; i < list.count; i++) {
        options.launch_shape = list.shapes[i];
        WF_TRY(wf_enter_candidate(state->trials, &options, seed->keeps_boxes));
    }
    return WEFFT_OK;
}

/* The best that keeps the boxes is a seed too, where it has a prize of its own. */
static wefft_status run_variation(const search *state, const variation *step) {
    const wf_trials *trials = state->trials;
    const wf_candidate *ranked[WF_MOST_CANDIDATES];
    wf_rank_candidates(trials, ranked);
    int count = trials->count;
    const wf_candidate *leader = wf_leader(trials, false);
    double limit = leader ? step->seed_ratio * leader->seconds : 0;
    int seeds = 0;
    bool needs_kept_boxes = trials->has_two_prizes;
    for (int place = 0; place < count; place++) {
        const wf_candidate *seed = ranked[place];
        bool is_close = seeds < step->seeds && seed->is_in && seed->seconds <= limit;
        bool is_owed = (needs_kept_boxes && seed->keeps_boxes) ||
                       (step->seeds_default && seed == trials->candidates);
        if (!step->applies(state, seed) || !(seeds == 0 || is_close || is_owed))
            continue;
        seeds++;
        needs_kept_boxes &= !seed->keeps_boxes;
        WF_TRY(step->vary(state, seed));
    }
    return WEFFT_OK;
}

wefft_status wf_search(wf_trials *trials, const wf_depth *depth, bool moves_boxes) {
    static const variation cuts = {always, vary_cut, false, 1, 0};
    static const variation launch_shapes = {was_timed, vary_launch_shape, false, 1, 0};
    static const variation patient[] = {
        {may_exchange, vary_transport, true, MOST_SEEDS, 1.3},
        {has_datatype_variants, vary_datatype_variants, false, 2, 1.3},
        {has_free_chunks, vary_chunks, false, MOST_SEEDS, 1.3},
        {has_free_strategy, vary_strategy, false, 1, 0},
        {has_free_engine, vary_engine, false, 1, 0},
        {was_timed, vary_cut, false, MOST_SEEDS, 1.15}};
    search state = {trials, trials->given, trials->request->problem.platform, {0}};
    WF_TRY(wf_survey_space(trials->request, trials->given, moves_boxes, &state.space));
    trials->deadline = share_before_final * depth->time_limit;
    WF_TRY(wf_read_clock(&trials->clock));
    WF_TRY(wf_enter_candidate(trials, trials->given, true));
    if (depth->effort >= WF_MEASURE)
        WF_TRY(run_variation(&state, &cuts));
    for (size_t i = 0; i < sizeof patient / sizeof *patient && depth->effort >= WF_PATIENT; i++)
        WF_TRY(run_variation(&state, &patient[i]));
    if (depth->times_kernels)
        WF_TRY(run_variation(&state, &launch_shapes));
    trials->deadline = depth->time_limit;
    return wf_hold_final(trials);
}
