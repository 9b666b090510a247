/* Turning what each rank passed into one outline that all ranks share. */
#include "api/consensus.h"

#include "comm/agree.h"
#include "core/text.h"
#include "geometry/boxes.h"

#include <stdlib.h>
#include <string.h>

static const char *const side_names[2] = {"input", "output"};

/* All that must be the same on every rank, as fields that end with a separator. */
typedef struct {
    char problem[WF_PROBLEM_TEXT_SIZE + 64];
    char options[WF_OPTIONS_TEXT_SIZE];
} statement;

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

static wefft_status compare_with_first_rank(const wefft_plan *plan, const wefft_problem *problem) {
    statement mine = {"", ""};
    wf_problem_format(&plan->outline.problem, mine.problem);
    wf_append(mine.problem, sizeof mine.problem, "; %s input box; %s output box",
              problem->in ? "its own" : "no", problem->out ? "its own" : "no");
    wf_options options = plan->outline.options;
    options.log = 0; /* only rank 0's counts */
    wf_options_format(&options, mine.options);
    statement first = mine;
    WF_TRY(
        wf_mpi_status(MPI_Bcast(&first, sizeof first, MPI_BYTE, 0, plan->team.comm), "MPI_Bcast"));
    WF_TRY(compare_fields(mine.problem, first.problem, ';', "problem"));
    return compare_fields(mine.options, first.options, ' ', "options");
}

static wefft_status follow_cartesian_grid(const wf_team *team, wf_process_grid *grid) {
    int topology = MPI_UNDEFINED;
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

static wefft_status check_own_box(wefft_plan *plan, const wf_box_context *array, wefft_side side,
                                  const wefft_box *box) {
    WF_TRY(wf_view_of_box(array, box, &plan->view[side]));
    plan->given_regions[side] = calloc((size_t)plan->team.size, sizeof(wf_region));
    return plan->given_regions[side] ? WEFFT_OK : wf_out_of_memory("the ranks' boxes");
}

/* The largest box's order of axes stands for all. */
static wefft_status gather_boxes(wefft_plan *plan, wefft_side side, const wefft_box *box,
                                 wf_given_boxes *given) {
    const wf_team *team = &plan->team;
    const wf_problem *problem = &plan->outline.problem;
    wf_box_context array = {problem->ndim, problem->shape[side], side_names[side]};
    WF_TRY(wf_agree(team->comm, check_own_box(plan, &array, side, box)));
    wf_region *regions = plan->given_regions[side];
    WF_TRY(wf_mpi_status(MPI_Allgather(&plan->view[side].region, sizeof *regions, MPI_BYTE, regions,
                                       sizeof *regions, MPI_BYTE, team->comm),
                         "MPI_Allgather"));
    WF_TRY(wf_agree(team->comm, wf_check_tiling(&array, regions, team->size, team->rank)));
    int largest = 0;
    for (int rank = 1; rank < team->size; rank++)
        if (wf_region_volume(&regions[rank]) > wf_region_volume(&regions[largest]))
            largest = rank;
    *given = (wf_given_boxes){regions, wf_view_order(&plan->view[side])};
    return wf_mpi_status(MPI_Bcast(given->order.axis, WF_AXES, MPI_INT, largest, team->comm),
                         "MPI_Bcast");
}

wefft_status wf_reach_consensus(wefft_plan *plan, const wefft_problem *problem) {
    const wf_team *team = &plan->team;
    WF_TRY(wf_agree(team->comm, wf_outline_begin(problem, &plan->outline)));
    WF_TRY(wf_agree(team->comm, compare_with_first_rank(plan, problem)));

    /* From here on the ranks have the same facts, and so come to the same status. */
    const wefft_box *boxes[2] = {problem->in, problem->out};
    wf_given_boxes given[2] = {{0}, {0}};
    for (int side = WEFFT_IN; side <= WEFFT_OUT; side++)
        if (boxes[side])
            WF_TRY(gather_boxes(plan, side, boxes[side], &given[side]));
    if (!problem->in || !problem->out)
        WF_TRY(follow_cartesian_grid(team, &plan->outline.options.grid));
    WF_TRY(wf_outline_complete(&plan->outline, team->size, given));
    for (int side = WEFFT_IN; side <= WEFFT_OUT; side++)
        if (!boxes[side])
            plan->view[side] = wf_outline_view(&plan->outline, side, team->rank);
    return WEFFT_OK;
}
