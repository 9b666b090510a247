/* Listing the cuts and the transports that are worth a trial. */
#include "tuner/space.h"

#include "planner/balance.h"
#include "runner/choice.h"

#include <string.h>

/* Over those of the user's own cut. A small problem may be fastest on few ranks, but the program
 * wants its own work shared out too. */
static const double largest_box_ratio = 1.5;
static const double largest_cost_ratio = 2.5;

static wefft_status plan_cut(const wf_request *request, const wf_options *given,
                             wf_process_grid grid, int slab, wf_global_plan *global) {
    global->problem = request->problem;
    global->options = *given;
    global->options.grid = grid;
    global->options.slab = slab;
    return wf_global_plan_complete(global, request->team.size, request->given);
}

static bool have_same_boxes(const wf_global_plan *one, const wf_global_plan *other) {
    for (int side = WEFFT_IN; side <= WEFFT_OUT; side++)
        if (!wf_layout_equal(&one->layout[side], &other->layout[side], one->problem.shape[side]))
            return false;
    return true;
}

/* Between the same boxes, slab=off differs only where some distribution could hold two axes. */
static bool uses_slabs(const wf_global_plan *global) {
    for (int i = 0; i < global->decomposition.distribution_count; i++)
        if (global->decomposition.distributions[i].axes.count > 1)
            return global->options.slab;
    return false;
}

static double largest_box(const wf_global_plan *global, wefft_side side) {
    wf_region largest = wf_layout_largest(&global->layout[side], global->problem.shape[side]);
    return (double)wf_region_volume(&largest);
}

static bool is_promising(const wf_global_plan *global, const wf_global_plan *own) {
    for (int side = WEFFT_IN; side <= WEFFT_OUT; side++)
        if (largest_box(global, side) > largest_box_ratio * largest_box(own, side))
            return false;
    return global->decomposition.cost <= largest_cost_ratio * own->decomposition.cost;
}

typedef struct {
    const wf_request *request;
    wf_global_plan own;
    bool moves_boxes;
    bool has_own_boxes[2]; /* a cut with them is listed, by whether it uses slabs */
    wf_space *space;
} survey;

/* Different grids give different boxes, so only the user's own can turn up twice. */
static void consider_grid(survey *state, wf_process_grid grid) {
    wf_space *space = state->space;
    bool fuses = true;
    for (int slab = state->own.options.slab; slab >= 0 && fuses; slab--) {
        wf_global_plan global;
        if (space->cut_count == WF_MOST_CUTS ||
            plan_cut(state->request, &state->own.options, grid, slab, &global) != WEFFT_OK)
            return;
        fuses = uses_slabs(&global);
        bool keeps_boxes = have_same_boxes(&global, &state->own);
        if (keeps_boxes ? state->has_own_boxes[fuses] : !state->moves_boxes)
            continue;
        if (!is_promising(&global, &state->own))
            continue;
        state->has_own_boxes[fuses] |= keeps_boxes;
        space->cuts[space->cut_count++] = (wf_cut){grid, slab, keeps_boxes};
    }
}

/* The input's last axis and the output's first stay whole, as default boxes promise. */
static void consider_all_grids(survey *state) {
    const wf_options *given = &state->own.options;
    int ranks = state->request->team.size;
    int ndim = state->request->problem.ndim;
    if (ndim > 1 && (given->slab || ndim == 2))
        consider_grid(state, (wf_process_grid){1, {ranks}});
    int divisors[WF_MOST_DIVISORS];
    int count = ndim > 2 ? wf_divisors(ranks, divisors) : 0;
    /* From the squarest outward, in case there are too many. */
    for (int i = 0; i < count; i++) {
        int rows = divisors[count / 2 + (i % 2 ? -(i + 1) / 2 : i / 2)];
        if (rows < ranks)
            consider_grid(state, (wf_process_grid){2, {rows, ranks / rows}});
    }
}

static wefft_status survey_cuts(const wf_request *request, const wf_options *given,
                                bool moves_boxes, wf_space *space) {
    survey state = {.request = request, .moves_boxes = moves_boxes, .space = space};
    WF_TRY(plan_cut(request, given, given->grid, given->slab, &state.own));
    space->cuts[space->cut_count++] = (wf_cut){given->grid, given->slab, true};
    state.has_own_boxes[uses_slabs(&state.own)] = true;
    if (given->grid.length > 0 ||
        (request->given[WEFFT_IN].regions && request->given[WEFFT_OUT].regions) ||
        request->problem.ndim == 1)
        consider_grid(&state, given->grid);
    else
        consider_all_grids(&state);
    return WEFFT_OK;
}

int wf_message_transports(wefft_platform platform, wf_transport_set set) {
    int found = 0;
    for (int id = 0; id < WF_TRANSPORT_COUNT; id++) {
        const wf_transport *table = wf_find_transport(platform, id);
        if (set.named >> id & 1 && table && !table->peer_buffer)
            found |= 1 << id;
    }
    return found;
}

static void add_transports(wf_space *space, int named) {
    space->transports[space->transport_count++] = (wf_transport_set){.named = named};
}

/* Each alone, and across nodes each that sends messages together with the direct one. */
static wefft_status survey_transports(const wf_request *request, const wf_options *given,
                                      wf_space *space) {
    const wf_team *team = &request->team;
    wefft_platform platform = request->problem.platform;
    int allowed = 0;
    WF_TRY(wf_list_transports(platform, given->transport, &allowed));
    int messages = wf_message_transports(platform, (wf_transport_set){.named = allowed});
    int direct = 0;
    for (int id = 0; id < WF_TRANSPORT_COUNT; id++)
        if ((allowed & ~messages) >> id & 1 && wf_find_transport(platform, id))
            direct = 1 << id;
    bool is_one_node =
        team->node_size == team->size && (given->node_size == 0 || given->node_size >= team->size);
    if (direct && is_one_node)
        add_transports(space, direct);
    for (int id = 0; id < WF_TRANSPORT_COUNT; id++) {
        if (!(messages >> id & 1))
            continue;
        add_transports(space, 1 << id);
        if (direct && !is_one_node && !wf_works_alone(wf_find_transport(platform, id)))
            add_transports(space, direct | 1 << id);
    }
    return WEFFT_OK;
}

wefft_status wf_survey_space(const wf_request *request, const wf_options *given, bool moves_boxes,
                             wf_space *space) {
    *space = (wf_space){0};
    WF_TRY(survey_cuts(request, given, moves_boxes, space));
    return survey_transports(request, given, space);
}

static bool overrides(int given, int chosen) {
    return given != 0 && chosen != given;
}

wefft_status wf_check_choice(const wf_request *request, const wf_options *given, bool moves_boxes,
                             const wf_options *chosen) {
    int allowed = 0;
    int taken = 0;
    WF_TRY(wf_list_transports(request->problem.platform, given->transport, &allowed));
    WF_TRY(wf_list_transports(request->problem.platform, chosen->transport, &taken));
    if (taken & ~allowed || chosen->slab > given->slab ||
        overrides(given->chunks, chosen->chunks) || overrides(given->engine, chosen->engine) ||
        overrides(given->strategy, chosen->strategy) ||
        overrides(given->reordering[0], chosen->reordering[0]) ||
        overrides(given->reordering[1], chosen->reordering[1]) ||
        (given->launch_shape.threads &&
         memcmp(&given->launch_shape, &chosen->launch_shape, sizeof given->launch_shape) != 0))
        return wf_fail(WEFFT_UNSUPPORTED, "it would change an option that is given");
    if (moves_boxes || (chosen->slab == given->slab &&
                        memcmp(&chosen->grid, &given->grid, sizeof given->grid) == 0))
        return WEFFT_OK;
    wf_global_plan own;
    wf_global_plan other;
    WF_TRY(plan_cut(request, given, given->grid, given->slab, &own));
    WF_TRY(plan_cut(request, given, chosen->grid, chosen->slab, &other));
    if (!have_same_boxes(&own, &other))
        return wf_fail(WEFFT_UNSUPPORTED, "it would change the boxes");
    return WEFFT_OK;
}
