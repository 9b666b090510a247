/* Creating and destroying plans. */
#include "plan.h"

#include <stdlib.h>
#include <string.h>

/* A creation's arguments. It has `dims` or a `pencil`. */
typedef struct {
    wd_transform transform;
    MPI_Comm comm;
    dtfft_precision_t precision;
    dtfft_effort_t effort;
    dtfft_executor_t executor;
    dtfft_plan_t *plan;
    int8_t ndims;
    const int32_t *dims;
    const dtfft_pencil_t *pencil;
    const dtfft_r2r_kind_t *kinds;
} order;

static bool has_kinds(const order *wanted) {
    return wanted->transform == WD_R2R && wanted->executor != DTFFT_EXECUTOR_NONE;
}

static int axes_of(const order *wanted) {
    return wanted->pencil ? wanted->pencil->ndims : (uint8_t)wanted->ndims;
}

static bool is_intracommunicator(MPI_Comm comm) {
    int is_inter = 1;
    if (comm != MPI_COMM_NULL)
        MPI_Comm_test_inter(comm, &is_inter);
    return !is_inter;
}

static dtfft_error_t check_order(const order *wanted) {
    WD_REQUIRE(wanted->plan && (wanted->dims || wanted->pencil), INVALID_USAGE);
    int ndims = axes_of(wanted);
    WD_REQUIRE(!wanted->pencil || wd_is_between(ndims, 2, 3), PENCIL_NOT_INITIALIZED);
    WD_REQUIRE(wd_is_between(ndims, 2, 3), INVALID_N_DIMENSIONS);
    for (int d = 0; d < ndims && wanted->dims; d++)
        WD_REQUIRE(wanted->dims[d] > 0, INVALID_DIMENSION_SIZE);
    WD_REQUIRE(is_intracommunicator(wanted->comm), INVALID_COMM_TYPE);
    int topology = MPI_UNDEFINED;
    MPI_Topo_test(wanted->comm, &topology);
    WD_REQUIRE(topology == MPI_UNDEFINED || topology == MPI_CART, INVALID_COMM_TYPE);
    WD_REQUIRE(wd_is_between(wanted->precision, DTFFT_SINGLE, DTFFT_DOUBLE), INVALID_PRECISION);
    WD_REQUIRE(wd_is_between(wanted->effort, DTFFT_ESTIMATE, DTFFT_EXHAUSTIVE), INVALID_EFFORT);
    WD_REQUIRE(wd_is_between(wanted->executor, DTFFT_EXECUTOR_NONE, DTFFT_EXECUTOR_VKFFT),
               INVALID_EXECUTOR);
    WD_REQUIRE(!has_kinds(wanted) || wanted->kinds, MISSING_R2R_KINDS);
    for (int d = 0; d < ndims && has_kinds(wanted); d++)
        WD_REQUIRE(wd_is_between(wanted->kinds[d], DTFFT_DCT_1, DTFFT_DST_4), INVALID_R2R_KINDS);
    return DTFFT_SUCCESS;
}

static dtfft_error_t find_geometry(wd_plan *plan, const order *wanted) {
    wd_geometry *geometry = &plan->geometry;
    *geometry = (wd_geometry){axes_of(wanted), wanted->transform == WD_R2C, .size = {1, 1, 1}};
    if (wanted->pencil) {
        WD_TRY(wd_read_blocks(plan->comm, wanted->pencil, &geometry->given));
        memcpy(geometry->size, geometry->given.size, sizeof geometry->size);
        WD_TRY(wd_grid_for_blocks(plan->comm, &plan->settings, geometry));
    } else {
        memcpy(geometry->size, wanted->dims, (size_t)geometry->ndims * sizeof *wanted->dims);
        WD_TRY(wd_grid_for_size(plan->comm, &plan->settings, geometry));
    }
    wd_lay_out(&plan->settings, geometry);
    memcpy(plan->reported_dims, geometry->size, sizeof plan->reported_dims);
    if (!wanted->pencil)
        plan->reported_dims[WD_X] = wd_spectrum_x(geometry);
    for (int d = 0; d < geometry->ndims && has_kinds(wanted); d++) {
        plan->kinds[d] = wanted->kinds[d];
        WD_REQUIRE(plan->kinds[d] != DTFFT_DCT_1 || geometry->size[d] > 1, INVALID_DIMENSION_SIZE);
    }
    return DTFFT_SUCCESS;
}

static dtfft_error_t check_stream(wd_plan *plan) {
    if (!plan->settings.stream)
        return DTFFT_SUCCESS;
    WD_TRY(wd_error_of(MPI_COMM_SELF, wd_prepare_local(plan), DTFFT_ERROR_INVALID_PLATFORM));
    return wd_error_of(MPI_COMM_SELF, wefft_plan_set_stream(plan->local, plan->settings.stream),
                       DTFFT_ERROR_GPU_INVALID_STREAM);
}

/* The likeliest route is planned at once, so that its tuning and any refusal come now. */
static dtfft_error_t build(wd_plan *plan, const order *wanted) {
    WD_TRY(wd_agree(plan->comm, find_geometry(plan, wanted)));
    WD_TRY(wd_agree(plan->comm, check_stream(plan)));
    return wd_prepare_route(plan, plan->executor == DTFFT_EXECUTOR_NONE ? WD_X_Y : WD_EXECUTE,
                            false);
}

static void dismantle(wd_plan *plan) {
    if (wd_mpi_is_alive())
        wd_finish_run(plan);
    wd_close_routes(plan);
    wefft_plan_destroy(plan->local);
    if (wd_mpi_is_alive())
        MPI_Comm_free(&plan->comm);
    free(plan);
}

static dtfft_error_t create(const order *wanted) {
    if (wanted->plan)
        *wanted->plan = NULL;
    WD_REQUIRE(wd_mpi_is_alive(), MPI_FINALIZED);
    wd_settings settings = wd_current_settings();
    dtfft_error_t error = check_order(wanted);
    if (!is_intracommunicator(wanted->comm))
        return error;
    wd_plan *plan = error == DTFFT_SUCCESS ? malloc(sizeof *plan) : NULL;
    if (error == DTFFT_SUCCESS && !plan)
        error = DTFFT_ERROR_ALLOC_FAILED;
    error = wd_agree(wanted->comm, error);
    if (!plan || error != DTFFT_SUCCESS) {
        free(plan);
        return error;
    }
    *plan = (wd_plan){.settings = settings,
                      .transform = wanted->transform,
                      .precision = wanted->precision,
                      .effort = wanted->effort,
                      .executor = wanted->executor};
    MPI_Comm_dup(wanted->comm, &plan->comm);
    error = build(plan, wanted);
    if (error == DTFFT_SUCCESS)
        *wanted->plan = plan;
    else
        dismantle(plan);
    return error;
}

dtfft_error_t dtfft_create_plan_c2c(int8_t ndims, const int32_t *dims, MPI_Comm comm,
                                    dtfft_precision_t precision, dtfft_effort_t effort,
                                    dtfft_executor_t executor, dtfft_plan_t *plan) {
    return create(&(order){WD_C2C, comm, precision, effort, executor, plan, ndims, .dims = dims});
}

dtfft_error_t dtfft_create_plan_r2c(int8_t ndims, const int32_t *dims, MPI_Comm comm,
                                    dtfft_precision_t precision, dtfft_effort_t effort,
                                    dtfft_executor_t executor, dtfft_plan_t *plan) {
    return create(&(order){WD_R2C, comm, precision, effort, executor, plan, ndims, .dims = dims});
}

dtfft_error_t dtfft_create_plan_r2r(int8_t ndims, const int32_t *dims,
                                    const dtfft_r2r_kind_t *kinds, MPI_Comm comm,
                                    dtfft_precision_t precision, dtfft_effort_t effort,
                                    dtfft_executor_t executor, dtfft_plan_t *plan) {
    return create(
        &(order){WD_R2R, comm, precision, effort, executor, plan, ndims, dims, .kinds = kinds});
}

dtfft_error_t dtfft_create_plan_c2c_pencil(const dtfft_pencil_t *pencil, MPI_Comm comm,
                                           dtfft_precision_t precision, dtfft_effort_t effort,
                                           dtfft_executor_t executor, dtfft_plan_t *plan) {
    return create(&(order){WD_C2C, comm, precision, effort, executor, plan, .pencil = pencil});
}

dtfft_error_t dtfft_create_plan_r2c_pencil(const dtfft_pencil_t *pencil, MPI_Comm comm,
                                           dtfft_precision_t precision, dtfft_effort_t effort,
                                           dtfft_executor_t executor, dtfft_plan_t *plan) {
    return create(&(order){WD_R2C, comm, precision, effort, executor, plan, .pencil = pencil});
}

dtfft_error_t dtfft_create_plan_r2r_pencil(const dtfft_pencil_t *pencil,
                                           const dtfft_r2r_kind_t *kinds, MPI_Comm comm,
                                           dtfft_precision_t precision, dtfft_effort_t effort,
                                           dtfft_executor_t executor, dtfft_plan_t *plan) {
    return create(&(order){WD_R2R, comm, precision, effort, executor, plan, .pencil = pencil,
                           .kinds = kinds});
}

/* After MPI_Finalize it gives an error, but still frees the memory. */
dtfft_error_t dtfft_destroy(dtfft_plan_t *plan) {
    WD_REQUIRE(plan && *plan, PLAN_NOT_CREATED);
    dismantle(*plan);
    *plan = NULL;
    WD_REQUIRE(wd_mpi_is_alive(), MPI_FINALIZED);
    return DTFFT_SUCCESS;
}
