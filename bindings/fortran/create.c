/* Making a plan over a Fortran communicator, or without one. */
#include "shim.h"

#include <ctype.h>
#include <stdlib.h>

/* A Cartesian communicator's grid, with its directions reversed as the axes are. */
typedef struct {
    int length, parts[WEFFT_MAX_DIMS + 1];
    int place; /* this rank's, in C order over the parts */
} process_grid;

static bool read_cartesian_grid(MPI_Comm comm, process_grid *grid) {
    int topology = MPI_UNDEFINED, length = 0;
    int parts[WEFFT_MAX_DIMS], periods[WEFFT_MAX_DIMS], coordinates[WEFFT_MAX_DIMS];
    if (comm != MPI_COMM_NULL)
        MPI_Topo_test(comm, &topology);
    if (topology != MPI_CART)
        return false;
    MPI_Cartdim_get(comm, &length);
    if (length > WEFFT_MAX_DIMS)
        return false; /* the library refuses it */
    MPI_Cart_get(comm, length, parts, periods, coordinates);
    *grid = (process_grid){0};
    for (int i = 0; i <= WEFFT_MAX_DIMS; i++) {
        grid->parts[i] = i < length ? parts[length - 1 - i] : 1;
        grid->place = grid->place * grid->parts[i] + (i < length ? coordinates[length - 1 - i] : 0);
        grid->length = grid->parts[i] > 1 ? i + 1 : grid->length;
    }
    return true;
}

static bool agrees(const process_grid *grid, const char *option) {
    if (!option || !isdigit((unsigned char)*option))
        return true;
    for (int i = 0; i < WEFFT_MAX_DIMS; i++) {
        char *end = (char *)option;
        if ((isdigit((unsigned char)*option) ? strtol(option, &end, 10) : 1) != grid->parts[i])
            return false;
        option = end + (*end == 'x' || *end == 'X');
    }
    return true;
}

/* The boxes of the option `grid`, but placed by the ranks' coordinates. MPI numbers those in C
 * order in every language, so with the axes reversed the library's own boxes would not follow them.
 */
static void follow_grid(const process_grid *grid, wefft_problem *problem, wefft_box boxes[2]) {
    int64_t shape[2][WEFFT_MAX_DIMS];
    int parts[2][WEFFT_MAX_DIMS];
    if (wefft_problem_output(problem, NULL, shape[WEFFT_OUT]) != WEFFT_OK)
        return; /* and so will the plan's creation fail */
    if (grid->length > problem->ndim)
        wefft_f_refuse("the Cartesian communicator has more directions than the array's %d axes",
                       problem->ndim);
    int shift = grid->length < problem->ndim;
    for (int d = 0; d < problem->ndim; d++) {
        shape[WEFFT_IN][d] = problem->points[d] ? problem->points[d] : problem->shape[d];
        parts[WEFFT_IN][d] = grid->parts[d];
        parts[WEFFT_OUT][d] = d < shift ? 1 : grid->parts[d - shift];
    }
    for (int side = WEFFT_IN; side <= WEFFT_OUT; side++)
        boxes[side] = wefft_split(problem->ndim, shape[side], parts[side], grid->place);
    problem->in = problem->in ? problem->in : &boxes[WEFFT_IN];
    problem->out = problem->out ? problem->out : &boxes[WEFFT_OUT];
}

static void describe(wefft_plan *handle, const wefft_problem *problem, const wefft_halo *halo,
                     const wefft_operator *op, wefft_f_plan *plan) {
    plan->handle = handle;
    plan->ndim = problem->ndim;
    plan->batch = problem->batch > 1 ? problem->batch : 1;
    plan->in_place = problem->in_place || halo;
    plan->type[WEFFT_IN] = problem->type;
    wefft_problem_output(problem, &plan->type[WEFFT_OUT], NULL);
    if (halo)
        plan->type[!halo->side] = plan->type[halo->side];
    if (op) {
        plan->operator_side = op->side;
        plan->fields[0] = op->from_fields ? op->from_fields : 1;
        plan->fields[1] = op->to_fields ? op->to_fields : 1;
    }
}

static wefft_status create(const MPI_Comm *comm, const wefft_problem *problem,
                           const wefft_halo *halo, const wefft_operator *op, wefft_plan **plan) {
    if (op)
        return comm ? wefft_operator_create(*comm, problem, op, plan)
                    : wefft_operator_create_local(problem, op, plan);
    if (!comm)
        return halo ? wefft_halo_create_local(problem, halo, plan)
                    : wefft_plan_create_local(problem, plan);
    return halo ? wefft_halo_create(*comm, problem, halo, plan)
                : wefft_plan_create(*comm, problem, plan);
}

wefft_status wefft_f_create(const MPI_Fint *comm, const wefft_problem *problem,
                            const wefft_halo *halo, const wefft_operator *op, char *options,
                            wefft_f_plan *plan) {
    MPI_Comm c_comm = comm && wefft_f_mpi_is_alive() ? MPI_Comm_f2c(*comm) : MPI_COMM_NULL;
    wefft_problem whole = *problem;
    whole.options = options;
    const char *grid_option = wefft_f_reverse_grids(options);
    bool has_boxes =
        halo ? (halo->side == WEFFT_IN ? whole.in : whole.out) != NULL : whole.in && whole.out;
    process_grid grid;
    wefft_box boxes[2];
    if (!has_boxes && read_cartesian_grid(c_comm, &grid)) {
        if (!agrees(&grid, grid_option))
            wefft_f_refuse("the option grid is not the grid of the Cartesian communicator");
        follow_grid(&grid, &whole, boxes);
    }
    if (plan->handle)
        wefft_f_refuse("the plan has been created already; destroy it first");
    wefft_plan *made = NULL;
    wefft_notation earlier = wefft_f_begin_collective();
    wefft_status status =
        wefft_f_end_call(earlier, create(comm ? &c_comm : NULL, &whole, halo, op, &made));
    if (status == WEFFT_OK)
        describe(made, &whole, halo, op, plan);
    return status;
}

void wefft_f_destroy(wefft_f_plan *plan) {
    wefft_plan_destroy(plan->handle);
    *plan = (wefft_f_plan){0};
}
