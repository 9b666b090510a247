/* Every error code that the layer gives, on 4 ranks. */
#include "values.h"

#include <string.h>

#define WORLD MPI_COMM_WORLD

static const int32_t cube[3] = {4, 4, 4};

static dtfft_error_t create_on(MPI_Comm comm, int8_t ndims) {
    dtfft_plan_t plan = &plan;
    dtfft_error_t error = dtfft_create_plan_c2c(ndims, cube, comm, 1, 0, 1, &plan);
    EXPECT(!plan);
    if (comm != MPI_COMM_NULL)
        MPI_Comm_free(&comm);
    return error;
}

static void bad_creations(void) {
    dtfft_plan_t plan = NULL;
    bool is_last = rank_in(WORLD) == 3;
    EXPECT_CODE(17, dtfft_create_plan_c2c(3, NULL, WORLD, 1, 0, 1, &plan));
    EXPECT_CODE(17, dtfft_create_plan_c2c(3, cube, WORLD, 1, 0, 1, NULL));
    EXPECT_CODE(17, dtfft_create_plan_c2c_pencil(NULL, WORLD, 1, 0, 1, &plan));
    EXPECT_CODE(3, dtfft_create_plan_c2c(1, cube, WORLD, 1, 0, 1, &plan));
    EXPECT_CODE(3, dtfft_create_plan_r2c(4, cube, WORLD, 1, 0, 1, &plan));
    EXPECT_CODE(4, dtfft_create_plan_c2c(2, (int32_t[]){4, !is_last}, WORLD, 1, 0, 1, &plan));
    EXPECT_CODE(6, dtfft_create_plan_c2c(3, cube, WORLD, 2, 0, 1, &plan));
    EXPECT_CODE(7, dtfft_create_plan_c2c(3, cube, WORLD, 1, 4, 1, &plan));
    EXPECT_CODE(8, dtfft_create_plan_c2c(3, cube, WORLD, 1, 0, 5, &plan));
    EXPECT_CODE(11, dtfft_create_plan_r2r(3, cube, NULL, WORLD, 1, 0, 1, &plan));
    const dtfft_r2r_kind_t kinds[] = {DTFFT_DST_4, DTFFT_DCT_1, 11};
    EXPECT_CODE(12, dtfft_create_plan_r2r(3, cube, kinds, WORLD, 1, 0, 1, &plan));
    EXPECT_CODE(4, dtfft_create_plan_r2r(2, (int32_t[]){4, 1}, kinds, WORLD, 1, 0, 1, &plan));
    EXPECT(!dtfft_create_plan_r2r(3, cube, kinds, WORLD, 1, 0, 0, &plan) && !dtfft_destroy(&plan));

    begin_capture(stderr);
    dtfft_error_t error =
        dtfft_create_plan_c2c(2, (int32_t[]){4, 4 + is_last}, WORLD, 1, 0, 1, &plan);
    const char *said = end_capture(stderr);
    EXPECT(error == 17 && (rank_in(WORLD) > 0 || strstr(said, "the ranks disagree")));

    MPI_Comm graph = MPI_COMM_NULL;
    MPI_Graph_create(WORLD, 4, (int[]){1, 2, 3, 4}, (int[]){1, 0, 3, 2}, 0, &graph);
    EXPECT_CODE(5, create_on(graph, 3));
    EXPECT_CODE(5, create_on(MPI_COMM_NULL, 3));
    EXPECT_CODE(9, create_on(cartesian(WORLD, 3, (int[]){1, 2, 2}), 2));
    EXPECT_CODE(9, create_on(cartesian(WORLD, 4, (int[]){1, 1, 2, 2}), 3));
    EXPECT_CODE(10, create_on(cartesian(WORLD, 2, (int[]){2, 2}), 2));
    EXPECT_CODE(10, create_on(cartesian(WORLD, 3, (int[]){2, 1, 2}), 3));
}

/* The first three ranks have bricks of a 2 x 2 x 1 grid, and the fourth has `last`. */
static dtfft_error_t create_with_last(MPI_Comm comm, dtfft_pencil_t last) {
    int rank = rank_in(comm);
    dtfft_pencil_t mine = {0, 3, {rank / 2 * 2, rank % 2 * 2, 0}, {2, 2, 4}, 0};
    dtfft_plan_t plan = NULL;
    return dtfft_create_plan_c2c_pencil(rank == 3 ? &last : &mine, comm, 1, 0, 1, &plan);
}

static void bad_blocks(void) {
    EXPECT_CODE(32, create_with_last(WORLD, (dtfft_pencil_t){0}));
    EXPECT_CODE(28, create_with_last(WORLD, (dtfft_pencil_t){0, 3, {2, -2, 0}, {-2, 2, 4}, 0}));
    EXPECT_CODE(27, create_with_last(WORLD, (dtfft_pencil_t){0, 3, {2, 2, 0}, {2, 2, -4}, 0}));
    EXPECT_CODE(29, create_with_last(WORLD, (dtfft_pencil_t){0, 3, {1, 2, 0}, {3, 3, 4}, 0}));
    EXPECT_CODE(30, create_with_last(WORLD, (dtfft_pencil_t){0, 3, {1, 2, 0}, {4, 2, 4}, 0}));
    EXPECT_CODE(31, create_with_last(WORLD, (dtfft_pencil_t){0, 3, {3, 2, 0}, {1, 2, 4}, 0}));
    EXPECT_CODE(4,
                create_with_last(WORLD, (dtfft_pencil_t){0, 3, {2, 2, 1}, {2, 2, INT32_MAX}, 0}));
    MPI_Comm grid = cartesian(WORLD, 1, (int[]){4});
    EXPECT_CODE(46, create_with_last(grid, (dtfft_pencil_t){0, 3, {2, 2, 0}, {2, 2, 4}, 0}));
    MPI_Comm_free(&grid);

    /* These tile their array, but as a wall of bricks and not as a grid. */
    static const dtfft_pencil_t wall[] = {{0, 2, {0, 0}, {1, 2}, 0},
                                          {0, 2, {1, 0}, {3, 2}, 0},
                                          {0, 2, {0, 2}, {3, 2}, 0},
                                          {0, 2, {3, 2}, {1, 2}, 0}};
    dtfft_plan_t plan = NULL;
    EXPECT_CODE(29, dtfft_create_plan_c2c_pencil(&wall[rank_in(WORLD)], WORLD, 1, 0, 1, &plan));
}

static void missing_plans(void) {
    dtfft_plan_t plan = NULL;
    size_t size = 0;
    char in = 0, out = 0;
    void *memory = NULL;
    EXPECT_CODE(1, dtfft_destroy(NULL));
    EXPECT_CODE(1, dtfft_destroy(&plan));
    EXPECT_CODE(1, dtfft_report(NULL));
    EXPECT_CODE(1, dtfft_get_alloc_size(NULL, &size));
    EXPECT_CODE(17, dtfft_get_alloc_size(NULL, NULL));
    EXPECT_CODE(17, dtfft_get_dims(NULL, NULL, NULL));
    EXPECT_CODE(17, dtfft_get_local_sizes(NULL, NULL, NULL, NULL, NULL, NULL));
    EXPECT_CODE(1, dtfft_execute(NULL, &in, &out, 11, NULL));
    EXPECT_CODE(17, dtfft_execute(NULL, &in, NULL, 11, NULL));
    EXPECT_CODE(1, dtfft_transpose(NULL, &in, &out, 1, NULL));
    EXPECT_CODE(17, dtfft_transpose_start(NULL, &in, &out, 1, NULL, NULL));
    EXPECT_CODE(17, dtfft_reshape_start(NULL, &in, &out, 11, NULL, NULL));
    EXPECT_CODE(17, dtfft_transpose_end(NULL, NULL));
    EXPECT_CODE(1, dtfft_reshape_end(NULL, &in));
    EXPECT_CODE(1, dtfft_mem_alloc(NULL, 4, &memory));
    EXPECT_CODE(17, dtfft_mem_alloc(NULL, 4, NULL));
    EXPECT_CODE(1, dtfft_mem_free(NULL, &in));
}

static void bad_calls_on_pencils(dtfft_plan_t plan, void *in, void *out) {
    size_t size = 0;
    void *memory = NULL;
    dtfft_backend_t backend = 0;
    dtfft_pencil_t pencil;
    EXPECT_CODE(43, dtfft_execute(plan, in, out, 1, NULL));
    EXPECT_CODE(45, dtfft_execute(plan, in, out, 11, NULL));
    EXPECT_CODE(2, dtfft_transpose(plan, in, out, 0, NULL));
    EXPECT_CODE(2, dtfft_transpose(plan, in, out, DTFFT_TRANSPOSE_Z_TO_Y, NULL));
    EXPECT_CODE(14, dtfft_transpose(plan, in, in, 1, NULL));
    EXPECT_CODE(15, dtfft_transpose(plan, in, out, 1, out));
    EXPECT_CODE(17, dtfft_transpose(plan, NULL, out, 1, NULL));
    EXPECT_CODE(44, dtfft_reshape(plan, in, out, 11, NULL));
    EXPECT_CODE(44, dtfft_get_aux_size_reshape(plan, &size));
    EXPECT_CODE(44, dtfft_get_aux_bytes_reshape(plan, &size));
    EXPECT_CODE(44, dtfft_get_reshape_backend(plan, &backend));
    EXPECT_CODE(16, dtfft_get_pencil(plan, 7, &pencil));
    EXPECT_CODE(21, dtfft_mem_alloc(plan, 3, &memory));
    EXPECT_CODE(19, dtfft_mem_alloc(plan, SIZE_MAX / 2, &memory));
    EXPECT_CODE(17, dtfft_mem_free(plan, NULL));
#ifdef DTFFT_WITH_CUDA
    dtfft_stream_t stream = NULL;
    EXPECT_CODE(on_gpu ? 0 : 17, dtfft_get_stream(plan, &stream));
#endif
}

static void bad_calls_on_bricks(dtfft_plan_t plan, void *in, void *out) {
    EXPECT_CODE(2, dtfft_transpose(plan, in, out, DTFFT_TRANSPOSE_X_TO_Z, NULL));
    EXPECT_CODE(15, dtfft_execute(plan, in, out, 11, in));
    EXPECT_CODE(38, dtfft_reshape(plan, in, out, 15, NULL));
    EXPECT_CODE(41, dtfft_reshape(plan, in, in, 11, NULL));
    EXPECT_CODE(15, dtfft_reshape(plan, in, out, 11, in));
}

static void pending_operations(dtfft_plan_t plan, void *in, void *out) {
    dtfft_request_t there = NULL, back = NULL, reshape = NULL, again = NULL;
    EXPECT_OK(dtfft_transpose_start(plan, in, out, 1, NULL, &there));
    EXPECT_OK(dtfft_transpose_start(plan, out, in, -1, NULL, &back));
    EXPECT_CODE(36, dtfft_transpose_start(plan, in, out, 1, NULL, &again));
    EXPECT_CODE(36, dtfft_execute(plan, in, out, 11, NULL));
    EXPECT_CODE(35, dtfft_reshape_end(plan, there));
    MPI_Barrier(WORLD);
    bool is_odd = rank_in(WORLD) % 2; /* ranks may end them in different orders */
    EXPECT_OK(dtfft_transpose_end(plan, is_odd ? back : there));
    EXPECT_OK(dtfft_transpose_end(plan, is_odd ? there : back));
    EXPECT_CODE(37, dtfft_transpose_end(plan, back));
    /* A start waits for no other rank: these three start only once rank 0's start has returned. */
    if (rank_in(WORLD) > 0)
        MPI_Barrier(WORLD);
    EXPECT_OK(dtfft_transpose_start(plan, in, out, 1, NULL, &there));
    if (rank_in(WORLD) == 0)
        MPI_Barrier(WORLD);
    EXPECT_OK(dtfft_transpose_end(plan, there));
    EXPECT_OK(dtfft_reshape_start(plan, in, out, 13, NULL, &reshape));
    EXPECT_CODE(36, dtfft_reshape_start(plan, in, out, 13, NULL, &again));
    EXPECT_CODE(39, dtfft_execute(plan, in, out, 11, NULL));
    EXPECT_CODE(35, dtfft_transpose_end(plan, reshape));
    EXPECT_OK(dtfft_reshape_end(plan, reshape));
    EXPECT_CODE(37, dtfft_reshape_end(plan, reshape));
    EXPECT_OK(dtfft_execute(plan, in, out, 11, NULL));
    double on_host[64] = {0};
    EXPECT_CODE(on_gpu ? 300 : 0, dtfft_execute(plan, on_host, out, 11, NULL));
}

static void with_plan(const scenario *use, void (*check)(dtfft_plan_t, void *, void *)) {
    dtfft_plan_t plan = create_plan(use, WORLD);
    buffer in = open_buffer(use, plan), out = open_buffer(use, plan);
    fill(&in, NULL, NULL);
    check(plan, in.memory, out.memory);
    close_buffer(&in);
    close_buffer(&out);
    EXPECT_OK(dtfft_destroy(&plan));
    EXPECT_CODE(1, dtfft_destroy(&plan));
}

#define EXPECT_REFUSED(code, field, value)                                                         \
    do {                                                                                           \
        dtfft_config_t config = usual_config();                                                    \
        config.field = value;                                                                      \
        EXPECT_CODE(code, dtfft_set_config(&config));                                              \
    } while (0)

static void bad_configs(void) {
    EXPECT_CODE(17, dtfft_create_config(NULL));
    EXPECT_CODE(17, dtfft_set_config(NULL));
    EXPECT_REFUSED(33, n_measure_warmup_iters, -1);
    EXPECT_REFUSED(34, n_measure_iters, 0);
    EXPECT_REFUSED(47, transpose_mode, 0);
    EXPECT_REFUSED(48, access_mode, 0);
    EXPECT_REFUSED(202, backend, 38);
    EXPECT_REFUSED(202, reshape_backend, 0);
#ifdef DTFFT_WITH_CUDA
    EXPECT_REFUSED(400, platform, 0);
#endif
}

void test_errors(void) {
    static const scenario pencils = {4, 2, {8, 8}, R2C, .has_no_executor = true};
    static const scenario bricks = {4, 3, {4, 4, 4}, .parts = {2, 2, 1}, {{2, 2}, {2, 2}, {4}}};
    dtfft_config_t config = usual_config();
    EXPECT_OK(dtfft_set_config(&config));
    bad_configs();
    bad_creations();
    bad_blocks();
    missing_plans();
    with_plan(&pencils, bad_calls_on_pencils);
    with_plan(&bricks, bad_calls_on_bricks);
    with_plan(&bricks, pending_operations);
}
