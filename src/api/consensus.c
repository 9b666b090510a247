/* Turning what each rank passed into one request that all ranks share. */
#include "api/consensus.h"

#include "comm/agree.h"
#include "comm/collectives.h"
#include "core/text.h"
#include "planner/problem_text.h"

#include <stdlib.h>
#include <string.h>

/* All that must be the same on every rank. */
typedef struct {
    wf_problem problem;
    bool has_box[2];
    wf_options options;
    wf_operator op; /* but for its addresses */
    size_t source_length;
} statement;

/* The same, as fields that end with a separator. Ranks may differ in their notation. */
typedef struct {
    char problem[WF_PROBLEM_TEXT_SIZE + 128];
    char options[WF_OPTIONS_TEXT_SIZE];
} statement_text;

static void format_statement(const statement *said, statement_text *text) {
    wf_problem_format(&said->problem, text->problem);
    wf_append(text->problem, sizeof text->problem, "; %s input box; %s output box",
              said->has_box[WEFFT_IN] ? "its own" : "no",
              said->has_box[WEFFT_OUT] ? "its own" : "no");
    wf_append(text->problem, sizeof text->problem, "; operator ");
    wf_append_operator(text->problem, sizeof text->problem, &said->op);
    wf_describe_options(&said->options, text->options);
}

static wefft_status compare_fields(const char *mine, const char *first, char separator,
                                   const char *subject) {
    size_t field = 0;
    size_t i = 0;
    for (; mine[i] == first[i] && mine[i]; i++)
        field = mine[i] == separator ? i + 1 : field;
    if (mine[i] == first[i])
        return WEFFT_OK;
    const char separators[] = {separator, '\0'};
    field += mine[field] == ' ';
    return wf_fail(WEFFT_INVALID,
                   "the ranks disagree on the %s: this one has %.*s, but rank 0 has %.*s", subject,
                   (int)strcspn(mine + field, separators), mine + field,
                   (int)strcspn(first + field, separators), first + field);
}

/* All ranks make the same broadcasts, whatever their own source. That may be NULL. */
static wefft_status compare_sources(const wf_team *team, const char *source, size_t first_length) {
    bool is_same = (source ? strlen(source) : 0) == first_length;
    char part[1024];
    for (size_t at = 0; at < first_length; at += sizeof part) {
        size_t bytes = first_length - at < sizeof part ? first_length - at : sizeof part;
        if (source && team->rank == 0)
            memcpy(part, source + at, bytes);
        WF_TRY(wf_broadcast(team->comm, part, bytes, 0));
        is_same = is_same && source && memcmp(part, source + at, bytes) == 0;
    }
    return is_same ? WEFFT_OK
                   : wf_fail(WEFFT_INVALID, "the ranks disagree on the operator: this one's source "
                                            "differs from rank 0's");
}

static wefft_status compare_with_first_rank(const wf_team *team, const wf_global_plan *global,
                                            const wefft_problem *problem, const wf_operator *op) {
    statement said = {global->problem,
                      {problem->in != NULL, problem->out != NULL},
                      global->options,
                      *op,
                      op->source ? strlen(op->source) : 0};
    said.options.log = 0; /* only rank 0's counts */
    statement_text mine, first;
    format_statement(&said, &mine);
    WF_TRY(wf_broadcast(team->comm, &said, sizeof said, 0));
    format_statement(&said, &first);
    wefft_status of_sources = compare_sources(team, op->source, said.source_length);
    WF_TRY(compare_fields(mine.problem, first.problem, ';', "problem"));
    WF_TRY(compare_fields(mine.options, first.options, ' ', "options"));
    return of_sources;
}

static wefft_status follow_cartesian_grid(const wf_team *team, wf_process_grid *grid) {
    int topology = MPI_UNDEFINED;
    if (!wf_team_is_local(team))
        MPI_Topo_test(team->comm, &topology);
    if (topology != MPI_CART)
        return WEFFT_OK;
    wf_process_grid cartesian = {0};
    MPI_Cartdim_get(team->comm, &cartesian.length);
    if (cartesian.length > WEFFT_MAX_DIMS)
        return wf_fail(WEFFT_INVALID,
                       "the Cartesian communicator's grid has %d directions; at most %d fit",
                       cartesian.length, WEFFT_MAX_DIMS);
    int periods[WEFFT_MAX_DIMS];
    int coordinates[WEFFT_MAX_DIMS];
    MPI_Cart_get(team->comm, cartesian.length, cartesian.parts, periods, coordinates);
    for (int i = 0; i < WEFFT_MAX_DIMS && grid->length > 0; i++) {
        int asked = i < grid->length ? grid->parts[i] : 1;
        int given = i < cartesian.length ? cartesian.parts[i] : 1;
        if (asked != given)
            return wf_fail(WEFFT_INVALID,
                           "the option grid has %d ranks in direction %d, but the Cartesian "
                           "communicator has %d",
                           asked, i, given);
    }
    *grid = cartesian;
    return WEFFT_OK;
}

/* An operator's arrays have several fields in the box of one. */
static wefft_status take_box(wf_request *request, wefft_side side, const wefft_box *box,
                             wf_region *region) {
    wf_box_context array = wf_boxes_of(&request->problem, side);
    wf_box_context all_fields = array;
    if (wf_is_operator(&request->op) && request->op.side != side) {
        all_fields.batch = wf_most_fields(&request->op);
        WF_TRY(wf_view_of_box(&all_fields, box, region, &request->given_view[side]));
    }
    return wf_view_of_box(&array, box, region, &request->given_view[side]);
}

/* The largest box's order of axes stands for all. */
static wefft_status gather_boxes(wf_request *request, wefft_side side, const wefft_box *box) {
    const wf_team *team = &request->team;
    const wf_problem *problem = &request->problem;
    wf_box_context array = wf_boxes_of(problem, side);
    wf_region mine = {0};
    wf_given_boxes *given = &request->given[side];
    wf_region *regions = calloc((size_t)team->size, sizeof *regions);
    given->regions = regions;
    WF_TRY(wf_agree(team->comm, regions ? take_box(request, side, box, &mine)
                                        : wf_out_of_memory("the ranks' boxes")));
    WF_TRY(wf_allgather(team->comm, &mine, sizeof mine, regions));
    WF_TRY(wf_agree(team->comm, wf_check_tiling(&array, regions, team->size, team->rank)));
    int largest = 0;
    for (int rank = 1; rank < team->size; rank++)
        if (wf_region_volume(&regions[rank]) > wf_region_volume(&regions[largest]))
            largest = rank;
    given->order = wf_view_order(&request->given_view[side]);
    return wf_broadcast(team->comm, given->order.axis, sizeof given->order.axis, largest);
}

/* The request gets a copy of the source. */
static wefft_status take_operator(const wefft_operator *given, const wefft_problem *problem,
                                  const wf_problem *checked, wf_request *request) {
    wf_operator op;
    WF_TRY(wf_operator_check(given, problem, checked, &op));
    request->op = op;
    if (op.source && !(request->op.source = strdup(op.source)))
        return wf_out_of_memory("the operator's source");
    return WEFFT_OK;
}

wefft_status wf_reach_consensus(const wefft_problem *problem, const wefft_halo *halo,
                                const wefft_operator *op, wf_request *request,
                                wf_options *options) {
    const wf_team *team = &request->team;
    wf_global_plan global;
    wefft_status status = wf_global_plan_begin(problem, halo, &global);
    if (status == WEFFT_OK && op)
        status = take_operator(op, problem, &global.problem, request);
    WF_TRY(wf_agree(team->comm, status));
    WF_TRY(wf_agree(team->comm, compare_with_first_rank(team, &global, problem, &request->op)));
    request->problem = global.problem;
    request->stream = problem->stream;
    *options = global.options;

    /* From here on the ranks have the same facts, and so come to the same status. */
    const wefft_box *boxes[2] = {problem->in, problem->out};
    for (int side = WEFFT_IN; side <= WEFFT_OUT; side++)
        if (boxes[side] && (!halo || (int)halo->side == side))
            WF_TRY(gather_boxes(request, side, boxes[side]));
    bool has_all_boxes = halo ? boxes[halo->side] != NULL : problem->in && problem->out;
    return has_all_boxes ? WEFFT_OK : follow_cartesian_grid(team, &options->grid);
}
