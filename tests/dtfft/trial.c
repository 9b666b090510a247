/* One scenario, through every call that it allows. */
#include "values.h"

#include <stdlib.h>
#include <string.h>

typedef struct {
    const scenario *use;
    int rank;
    model wanted;
    dtfft_plan_t plan;
    buffer from, to, aux;
    array input;
} trial;

static dtfft_error_t create_on(const scenario *use, MPI_Comm comm, dtfft_plan_t *plan) {
    dtfft_precision_t precision = use->is_single ? DTFFT_SINGLE : DTFFT_DOUBLE;
    dtfft_executor_t executor = use->has_no_executor ? 0 : 1 + use->size[0] % 4;
    const dtfft_r2r_kind_t *kinds = use->has_no_executor ? NULL : use->kinds;
    int8_t ndims = (int8_t)use->ndims;
    if (!use->parts[0] && use->transform == R2R)
        return dtfft_create_plan_r2r(ndims, use->size, kinds, comm, precision, use->effort,
                                     executor, plan);
    if (!use->parts[0])
        return (use->transform == C2C ? dtfft_create_plan_c2c : dtfft_create_plan_r2c)(
            ndims, use->size, comm, precision, use->effort, executor, plan);
    model wanted = model_of(use, rank_in(comm));
    dtfft_pencil_t pencil = {.dim = 99, .ndims = (uint8_t)ndims, .size = 99};
    for (int d = 0; d < 3; d++) {
        pencil.starts[d] = d < ndims ? wanted.layouts[wanted.input].starts[d] : -1;
        pencil.counts[d] = d < ndims ? wanted.layouts[wanted.input].counts[d] : -1;
    }
    if (use->transform == R2R)
        return dtfft_create_plan_r2r_pencil(&pencil, kinds, comm, precision, use->effort, executor,
                                            plan);
    return (use->transform == C2C ? dtfft_create_plan_c2c_pencil : dtfft_create_plan_r2c_pencil)(
        &pencil, comm, precision, use->effort, executor, plan);
}

dtfft_plan_t create_plan(const scenario *use, MPI_Comm comm) {
    dtfft_config_t config = usual_config();
    config.enable_z_slab = !use->no_z_slab;
    config.enable_y_slab = use->y_slab;
    config.enable_fourier_reshape = use->fourier_reshape;
    config.n_measure_warmup_iters = 0;
    config.n_measure_iters = 1;
    if (use->backend)
        config.backend = use->backend;
    DTFFT_CALL(dtfft_set_config(&config));
    MPI_Comm grid = use->directions ? cartesian(comm, use->directions, use->cartesian) : comm;
    dtfft_plan_t plan = NULL;
    EXPECT_OK(create_on(use, grid, &plan));
    if (use->directions)
        MPI_Comm_free(&grid);
    return plan;
}

static bool are_same(const trial *self, const int32_t *found, const int32_t *wanted) {
    return memcmp(found, wanted, self->use->ndims * sizeof *found) == 0;
}

static void check_layouts(const trial *self) {
    for (int layout = 0; layout < 7; layout++) {
        const block *wanted = &self->wanted.layouts[layout];
        dtfft_pencil_t found;
        if (!EXPECT_CODE(wanted->exists ? 0 : 16, dtfft_get_pencil(self->plan, layout, &found)) ||
            !wanted->exists)
            continue;
        EXPECT(found.ndims == self->use->ndims && found.dim == wanted->axes[0] - 'x' + 1);
        EXPECT(are_same(self, found.starts, wanted->starts));
        EXPECT(are_same(self, found.counts, wanted->counts) && found.size == wanted->size);
    }
    int32_t ends[4][4];
    memset(ends, -1, sizeof ends);
    size_t size = 0;
    EXPECT_OK(dtfft_get_local_sizes(self->plan, ends[0], ends[1], ends[2], ends[3], &size));
    EXPECT(size == self->wanted.alloc_size);
    for (int i = 0; i < 4; i++) {
        const block *end = &self->wanted.layouts[i < 2 ? self->wanted.input : self->wanted.output];
        EXPECT(are_same(self, ends[i], i % 2 ? end->counts : end->starts));
        EXPECT(ends[i][self->use->ndims] == -1);
    }
}

static size_t ask(const trial *self, dtfft_error_t (*query)(dtfft_plan_t, size_t *)) {
    size_t answer = 1234567;
    EXPECT_OK(query(self->plan, &answer));
    return answer;
}

static void check_sizes(const trial *self) {
    size_t element = (size_t)(self->use->is_single ? 4 : 8) << (self->use->transform == C2C);
    size_t size = self->wanted.alloc_size, aux = ask(self, dtfft_get_aux_size_transpose);
    EXPECT(ask(self, dtfft_get_element_size) == element);
    EXPECT(ask(self, dtfft_get_alloc_size) == size);
    EXPECT(ask(self, dtfft_get_alloc_bytes) == size * element);
    EXPECT(ask(self, dtfft_get_aux_bytes_transpose) == aux * element);
    if (self->wanted.has_bricks) {
        size_t reshapes = ask(self, dtfft_get_aux_size_reshape);
        EXPECT(ask(self, dtfft_get_aux_bytes_reshape) == reshapes * element);
        aux = reshapes > aux ? reshapes : aux;
    } else {
        size_t elements = 7, bytes = 7;
        EXPECT_CODE(44, dtfft_get_aux_size_reshape(self->plan, &elements));
        EXPECT_CODE(44, dtfft_get_aux_bytes_reshape(self->plan, &bytes));
        EXPECT(elements == 0 && bytes == 0);
    }
    EXPECT(aux == 0 || on_gpu || self->use->backend);
    EXPECT(ask(self, dtfft_get_aux_size) == size + aux);
    EXPECT(ask(self, dtfft_get_aux_bytes) == (size + aux) * element);
}

static void check_settings(const trial *self) {
    const scenario *use = self->use;
    int32_t size[3] = {use->size[0], use->size[1], use->size[2]};
    if (use->transform == R2C && !use->parts[0])
        size[0] = size[0] / 2 + 1;
    int8_t ndims = 0;
    const int32_t *dims = NULL;
    bool is_on = false;
    dtfft_precision_t precision = 9;
    dtfft_executor_t executor = 9;
    EXPECT(!dtfft_get_dims(self->plan, &ndims, &dims) && are_same(self, dims, size));
    EXPECT(!dtfft_get_grid_dims(self->plan, NULL, &dims) &&
           are_same(self, dims, self->wanted.grid));
    EXPECT(ndims == use->ndims);
    EXPECT(!dtfft_get_z_slab_enabled(self->plan, &is_on) && is_on == self->wanted.z_slab);
    EXPECT(!dtfft_get_y_slab_enabled(self->plan, &is_on) && is_on == self->wanted.y_slab);
    EXPECT(!dtfft_get_precision(self->plan, &precision) && precision == !use->is_single);
    EXPECT(!dtfft_get_executor(self->plan, &executor));
    EXPECT((int)executor == (use->has_no_executor ? 0 : 1 + use->size[0] % 4));
}

/* As malloc may, this gives NULL for no bytes. */
static void *pointer_to(const buffer *target) {
    return target->bytes > 0 ? target->memory : NULL;
}

/* Types below 4 are transposes. Every other one goes by start and end. */
static void check_move(const trial *self, int type, dtfft_layout_t before, dtfft_layout_t after) {
    fill(&self->from, &self->wanted.layouts[before], &self->input);
    fill(&self->to, NULL, NULL);
    void *in = pointer_to(&self->from), *out = pointer_to(&self->to);
    void *aux = type < 0 ? self->aux.memory : NULL;
    dtfft_request_t request = NULL;
    bool is_split = (type + self->use->size[1]) % 2 != 0;
    if (type < 4 && is_split) {
        EXPECT_OK(dtfft_transpose_start(self->plan, in, out, type, aux, &request));
        EXPECT_OK(dtfft_transpose_end(self->plan, request));
    } else if (is_split) {
        EXPECT_OK(dtfft_reshape_start(self->plan, in, out, type, aux, &request));
        EXPECT_OK(dtfft_reshape_end(self->plan, request));
    } else {
        EXPECT_OK(type < 4 ? dtfft_transpose(self->plan, in, out, type, aux)
                           : dtfft_reshape(self->plan, in, out, type, aux));
    }
    expect_values(&self->to, &self->wanted.layouts[after], &self->input, 0, "a move");
}

static void check_moves(const trial *self) {
    bool is_cube = self->use->ndims == 3, has_bricks = self->wanted.has_bricks;
    dtfft_layout_t x = self->use->transform == R2C ? 3 : 2;
    const struct {
        bool exists;
        int there, back;
        dtfft_layout_t before, after;
    } moves[] = {{true, 1, -1, x, 4},
                 {is_cube, 2, -2, 4, 5},
                 {self->wanted.z_slab, 3, -3, x, 5},
                 {has_bricks, 11, 12, 1, 2},
                 {has_bricks, 13, 14, is_cube ? 5 : 4, 6}};
    for (int i = 0; i < LENGTH(moves); i++) {
        if (!moves[i].exists)
            continue;
        check_move(self, moves[i].there, moves[i].before, moves[i].after);
        check_move(self, moves[i].back, moves[i].after, moves[i].before);
    }
}

static void check_execute(const trial *self, const array *spectrum, bool in_place) {
    const block *input = &self->wanted.layouts[self->wanted.input];
    const block *output = &self->wanted.layouts[self->wanted.output];
    const buffer *result = in_place ? &self->from : &self->to;
    void *in = pointer_to(&self->from), *out = pointer_to(result);
    bool computes = !self->use->has_no_executor;
    fill(result, NULL, NULL);
    fill(&self->from, input, &self->input);
    EXPECT_OK(dtfft_execute(self->plan, in, out, DTFFT_EXECUTE_FORWARD, NULL));
    expect_values(result, output, spectrum, computes, in_place ? "forward in place" : "forward");
    fill(result, NULL, NULL);
    fill(&self->from, output, spectrum);
    EXPECT_OK(dtfft_execute(self->plan, in, out, DTFFT_EXECUTE_BACKWARD, self->aux.memory));
    expect_values(result, input, &self->input, computes ? gain_of(self->use) : 0,
                  in_place ? "backward in place" : "backward");
}

static void check_executes(const trial *self) {
    const scenario *use = self->use;
    if (use->has_no_executor && use->transform == R2C)
        return;
    array spectrum = use->has_no_executor ? random_array(use) : transform_of(use, &self->input);
    bool is_refused =
        use->has_no_executor && (use->ndims == 2 || self->wanted.y_slab ||
                                 (self->wanted.has_bricks && self->wanted.output != 6));
    if (is_refused) {
        EXPECT_CODE(14, dtfft_execute(self->plan, self->to.memory, self->to.memory, 11, NULL));
    } else {
        check_execute(self, &spectrum, true);
        check_execute(self, &spectrum, self->rank % 2);
    }
    check_execute(self, &spectrum, false);
    free(spectrum.at);
}

void run_trial(const scenario *use) {
    MPI_Comm comm = first_ranks(use->ranks);
    if (comm == MPI_COMM_NULL)
        return;
    trial self = {use, rank_in(comm), model_of(use, rank_in(comm)), .plan = create_plan(use, comm)};
    if (!self.plan)
        return;
    check_layouts(&self);
    check_sizes(&self);
    check_settings(&self);
    self.input = random_array(use);
    self.from = open_buffer(use, self.plan);
    self.to = open_buffer(use, self.plan);
    self.aux = open_buffer(use, self.plan);
    /* The order decides when the plan's workspace has to grow. */
    if (use->size[0] % 2)
        check_executes(&self);
    check_moves(&self);
    check_executes(&self);
    close_buffer(&self.from);
    close_buffer(&self.to);
    close_buffer(&self.aux);
    free(self.input.at);
    EXPECT(!dtfft_destroy(&self.plan) && !self.plan);
}
