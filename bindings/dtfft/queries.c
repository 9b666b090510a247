/* What a plan says of itself. None of it needs a Wefft plan, so all of it is local. */
#include "plan.h"

#include <string.h>

static dtfft_error_t check_query(const wd_plan *plan, bool has_output) {
    WD_REQUIRE(has_output, INVALID_USAGE);
    WD_REQUIRE(plan, PLAN_NOT_CREATED);
    return DTFFT_SUCCESS;
}

static void describe_end(const wd_geometry *geometry, dtfft_layout_t layout, int32_t *starts,
                         int32_t *counts) {
    dtfft_pencil_t pencil = wd_pencil_of(geometry, layout);
    if (starts)
        memcpy(starts, pencil.starts, pencil.ndims * sizeof *starts);
    if (counts)
        memcpy(counts, pencil.counts, pencil.ndims * sizeof *counts);
}

dtfft_error_t dtfft_get_local_sizes(dtfft_plan_t plan, int32_t *in_starts, int32_t *in_counts,
                                    int32_t *out_starts, int32_t *out_counts, size_t *alloc_size) {
    const wd_plan *self = plan;
    WD_TRY(check_query(self, in_starts || in_counts || out_starts || out_counts || alloc_size));
    describe_end(&self->geometry, self->geometry.input, in_starts, in_counts);
    describe_end(&self->geometry, self->geometry.output, out_starts, out_counts);
    if (alloc_size)
        *alloc_size = self->geometry.alloc_size;
    return DTFFT_SUCCESS;
}

dtfft_error_t dtfft_get_pencil(dtfft_plan_t plan, dtfft_layout_t layout, dtfft_pencil_t *pencil) {
    const wd_plan *self = plan;
    WD_TRY(check_query(self, pencil));
    WD_REQUIRE(wd_has_layout(&self->geometry, layout), INVALID_LAYOUT);
    *pencil = wd_pencil_of(&self->geometry, layout);
    return DTFFT_SUCCESS;
}

typedef enum { ONE_ELEMENT, BUFFER, EXECUTE_AUX, TRANSPOSE_AUX, RESHAPE_AUX } quantity;
typedef enum { ELEMENTS, BYTES } unit;

/* Wefft needs none. But a program that has chosen a backend may count on being asked for some, and
 * dtfft_mem_alloc refuses zero. */
static size_t aux_of(const wd_plan *plan, wd_family family) {
    return plan->settings.backend[family] != DTFFT_BACKEND_MPI_DATATYPE &&
           (family == WD_TRANSPOSES || wd_has_bricks(&plan->geometry));
}

static dtfft_error_t measure(const wd_plan *plan, quantity wanted, unit in, size_t *result) {
    WD_TRY(check_query(plan, result));
    size_t transposes = aux_of(plan, WD_TRANSPOSES), reshapes = aux_of(plan, WD_RESHAPES);
    size_t buffer = plan->geometry.alloc_size;
    size_t sizes[] = {[ONE_ELEMENT] = 1,
                      [BUFFER] = buffer,
                      [EXECUTE_AUX] = buffer + (transposes > reshapes ? transposes : reshapes),
                      [TRANSPOSE_AUX] = transposes,
                      [RESHAPE_AUX] = reshapes};
    size_t scalar = plan->precision == DTFFT_SINGLE ? sizeof(float) : sizeof(double);
    size_t element = plan->transform == WD_C2C ? 2 * scalar : scalar;
    *result = sizes[wanted] * (in == BYTES ? element : 1);
    /* Programs ignore this code, and count on the zero that comes with it. */
    WD_REQUIRE(wanted != RESHAPE_AUX || wd_has_bricks(&plan->geometry), RESHAPE_NOT_SUPPORTED);
    return DTFFT_SUCCESS;
}

dtfft_error_t dtfft_get_element_size(dtfft_plan_t plan, size_t *bytes) {
    return measure(plan, ONE_ELEMENT, BYTES, bytes);
}

dtfft_error_t dtfft_get_alloc_size(dtfft_plan_t plan, size_t *size) {
    return measure(plan, BUFFER, ELEMENTS, size);
}

dtfft_error_t dtfft_get_alloc_bytes(dtfft_plan_t plan, size_t *bytes) {
    return measure(plan, BUFFER, BYTES, bytes);
}

dtfft_error_t dtfft_get_aux_size(dtfft_plan_t plan, size_t *size) {
    return measure(plan, EXECUTE_AUX, ELEMENTS, size);
}

dtfft_error_t dtfft_get_aux_bytes(dtfft_plan_t plan, size_t *bytes) {
    return measure(plan, EXECUTE_AUX, BYTES, bytes);
}

dtfft_error_t dtfft_get_aux_size_transpose(dtfft_plan_t plan, size_t *size) {
    return measure(plan, TRANSPOSE_AUX, ELEMENTS, size);
}

dtfft_error_t dtfft_get_aux_bytes_transpose(dtfft_plan_t plan, size_t *bytes) {
    return measure(plan, TRANSPOSE_AUX, BYTES, bytes);
}

dtfft_error_t dtfft_get_aux_size_reshape(dtfft_plan_t plan, size_t *size) {
    return measure(plan, RESHAPE_AUX, ELEMENTS, size);
}

dtfft_error_t dtfft_get_aux_bytes_reshape(dtfft_plan_t plan, size_t *bytes) {
    return measure(plan, RESHAPE_AUX, BYTES, bytes);
}

dtfft_error_t dtfft_get_dims(dtfft_plan_t plan, int8_t *ndims, const int32_t **dims) {
    const wd_plan *self = plan;
    WD_TRY(check_query(self, ndims || dims));
    if (ndims)
        *ndims = (int8_t)self->geometry.ndims;
    if (dims)
        *dims = self->reported_dims;
    return DTFFT_SUCCESS;
}

dtfft_error_t dtfft_get_grid_dims(dtfft_plan_t plan, int8_t *ndims, const int32_t **grid_dims) {
    const wd_plan *self = plan;
    WD_TRY(check_query(self, ndims || grid_dims));
    if (ndims)
        *ndims = (int8_t)self->geometry.ndims;
    if (grid_dims)
        *grid_dims = self->geometry.pencils.parts;
    return DTFFT_SUCCESS;
}

dtfft_error_t dtfft_get_z_slab_enabled(dtfft_plan_t plan, bool *is_enabled) {
    const wd_plan *self = plan;
    WD_TRY(check_query(self, is_enabled));
    *is_enabled = self->geometry.is_z_slab;
    return DTFFT_SUCCESS;
}

dtfft_error_t dtfft_get_y_slab_enabled(dtfft_plan_t plan, bool *is_enabled) {
    const wd_plan *self = plan;
    WD_TRY(check_query(self, is_enabled));
    *is_enabled = self->geometry.is_y_slab;
    return DTFFT_SUCCESS;
}

dtfft_error_t dtfft_get_executor(dtfft_plan_t plan, dtfft_executor_t *executor) {
    const wd_plan *self = plan;
    WD_TRY(check_query(self, executor));
    *executor = self->executor;
    return DTFFT_SUCCESS;
}

dtfft_error_t dtfft_get_precision(dtfft_plan_t plan, dtfft_precision_t *precision) {
    const wd_plan *self = plan;
    WD_TRY(check_query(self, precision));
    *precision = self->precision;
    return DTFFT_SUCCESS;
}

dtfft_error_t dtfft_get_backend(dtfft_plan_t plan, dtfft_backend_t *backend) {
    const wd_plan *self = plan;
    WD_TRY(check_query(self, backend));
    *backend = self->settings.backend[WD_TRANSPOSES];
    return DTFFT_SUCCESS;
}

dtfft_error_t dtfft_get_reshape_backend(dtfft_plan_t plan, dtfft_backend_t *backend) {
    const wd_plan *self = plan;
    WD_TRY(check_query(self, backend));
    WD_REQUIRE(wd_has_bricks(&self->geometry), RESHAPE_NOT_SUPPORTED);
    *backend = self->settings.backend[WD_RESHAPES];
    return DTFFT_SUCCESS;
}

#ifdef DTFFT_WITH_CUDA
/* cudaStreamLegacy. Unlike NULL, it means that stream however the program was compiled. */
#define LEGACY_STREAM ((dtfft_stream_t)0x1)

dtfft_error_t dtfft_get_stream(dtfft_plan_t plan, dtfft_stream_t *stream) {
    const wd_plan *self = plan;
    WD_TRY(check_query(self, stream));
    WD_REQUIRE(self->settings.platform == WEFFT_CUDA, INVALID_USAGE);
    *stream = self->settings.stream ? self->settings.stream : LEGACY_STREAM;
    return DTFFT_SUCCESS;
}

dtfft_error_t dtfft_get_platform(dtfft_plan_t plan, dtfft_platform_t *platform) {
    const wd_plan *self = plan;
    WD_TRY(check_query(self, platform));
    *platform = self->settings.config.platform;
    return DTFFT_SUCCESS;
}
#endif

static void print_axes(const char *label, int ndims, const int32_t *values) {
    printf("  %s: ", label);
    for (int d = 0; d < ndims; d++)
        printf("%d%s", (int)values[d], d + 1 < ndims ? " x " : "\n");
}

dtfft_error_t dtfft_report(dtfft_plan_t plan) {
    static const char *const transforms[] = {"complex-to-complex", "real-to-complex",
                                             "real-to-real"};
    static const char *const routes[WD_ROUTES] = {[WD_X_Y] = "transposes of x and y",
                                                  [WD_Y_Z] = "transposes of y and z",
                                                  [WD_X_Z] = "transposes of x and z",
                                                  [WD_X_BRICKS_PENCILS] = "reshapes of X bricks",
                                                  [WD_Z_PENCILS_BRICKS] = "reshapes of Z bricks",
                                                  [WD_EXECUTE] = "execute",
                                                  [WD_EXECUTE_IN_PLACE] = "execute in place"};
    const wd_plan *self = plan;
    WD_REQUIRE(self, PLAN_NOT_CREATED);
    WD_REQUIRE(wd_mpi_is_alive(), MPI_FINALIZED);
    if (wd_rank_in(MPI_COMM_WORLD) != 0)
        return DTFFT_SUCCESS;
    const wd_geometry *geometry = &self->geometry;
    printf("dtFFT %s plan, served by Wefft %s\n", transforms[self->transform], wefft_version());
    print_axes("size", geometry->ndims, geometry->size);
    print_axes("grid", geometry->ndims, geometry->pencils.parts);
    if (wd_has_bricks(geometry))
        print_axes("bricks", geometry->ndims, geometry->given.grid.parts);
    if (geometry->is_z_slab || geometry->is_y_slab)
        printf("  slab: %s\n", geometry->is_z_slab ? "z" : "y");
    printf(
        "  precision: %s\n  executor: %s\n  backend: %s\n  platform: %s\n  workspace: %zu bytes\n",
        dtfft_get_precision_string(self->precision), dtfft_get_executor_string(self->executor),
        dtfft_get_backend_string(self->settings.backend[WD_TRANSPOSES]),
        self->settings.platform == WEFFT_CUDA ? "cuda" : "host", self->workspace_bytes);
    for (int id = WD_X_Y; id < WD_ROUTES; id++)
        if (self->routes[id].plan)
            printf("  %s: %s\n", routes[id], wefft_plan_options(self->routes[id].plan));
    (void)fflush(stdout);
    return DTFFT_SUCCESS;
}
