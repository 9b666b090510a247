/* Each allocation of each kind of host plan fails in turn. */
#include "groups.h"
#include "shortage.h"

static shortage small_block(int ranks, const char *options) {
    return (shortage){
        .wanted = {.problem = {.ndim = 3, .shape = {4, 5, 6}, .options = options}, .ranks = ranks}};
}

static void every_transport(void) {
    for (const char *const *name = transport_names(); *name; name++) {
        text options = formatted("transport=%s chunks=2", *name);
        shortage scene = small_block(2, options.characters);
        check_shortage(scene);
        scene.hits_first_rank = scene.lasts = true;
        check_shortage(scene);
    }
}

/* Where shared memory is refused, the default falls back on messages. */
static void slabs_and_pencils(void) {
    shortage scene = small_block(2, "");
    scene.hits_first_rank = true;
    check_shortage(scene);
    check_shortage(small_block(4, "grid=2x2"));
    check_shortage(small_block(4, "grid=2x2 transport=alltoall"));
    check_shortage(small_block(4, "node_size=2"));
    check_shortage(small_block(4, "grid=4 node_size=2 combine=on"));
    check_shortage(small_block(2, "memory=low cache_size=64"));
}

/* The output's axes are swapped, so the schedule has evictions too. */
static void rounds(void) {
    wefft_box swapped = {{0, 12L * rank_in(MPI_COMM_WORLD)}, {24, 12}, {1, 24}, 0};
    shortage scene = {
        .wanted = {.problem =
                       {2, {24, 24}, WEFFT_C128, .out = &swapped, .options = "memory=low chunks=4"},
                   .ranks = 2},
        .hits_first_rank = true};
    MPI_Comm comm;
    if (join_first_ranks(scene.wanted.ranks, &comm)) {
        wefft_plan *plan = plan_trial(comm, &scene.wanted);
        expect_rounds(plan);
        wefft_plan_destroy(plan);
    }
    check_shortage(scene);
    scene.hits_first_rank = false;
    scene.goes_on = true;
    check_shortage(scene);
}

static void users_boxes(void) {
    for (const char *const *name = transport_names(); *name; name++) {
        text options = formatted("transport=%s", *name);
        shortage scene = small_block(3, options.characters);
        wefft_problem *problem = &scene.wanted.problem;
        scene.wanted.boxes[WEFFT_IN] = BOXES_CUTS;
        scene.wanted.boxes[WEFFT_OUT] = BOXES_BRICKS;
        scene.wanted.seed = (uint64_t)(name - transport_names());
        for (int d = 0; d < 3 && scene.wanted.seed > 0; d++)
            problem->kind[d] = WEFFT_NONE;
        check_shortage(scene);
    }
}

static void halos(void) {
    for (const char *const *name = transport_names(); *name; name++) {
        text options = formatted("transport=%s", *name);
        shortage scene = small_block(2, options.characters);
        scene.wanted.halo = &(wefft_halo){.width = {1, 2, 1}, .periodic = {true, false, true}};
        check_shortage(scene);
    }
}

static void products(void) {
    shortage scene = small_block(2, "products=now wire=f32");
    scene.wanted.problem.ndim = 2;
    scene.wanted.problem.batch = 2;
    scene.wanted.products = true;
    check_shortage(scene);
}

/* A plan must outlive the failure of any later call. */
static void later_calls(void) {
    static const char *const options[] = {"buffers=library", "workspace=given",
                                          "transport=datatype", "transport=p2p workspace=given"};
    for (int i = 0; i < LENGTH(options); i++) {
        shortage scene = small_block(2, options[i]);
        scene.wanted.problem.ndim = 2;
        scene.goes_on = true;
        scene.wanted.products = i % 2 == 0;
        check_shortage(scene);
    }
}

/* Intraline tiles, the methods of Rader and Bluestein, long lines, and those with sparse matrices.
 */
static void every_kind_of_line(void) {
    static const wefft_problem problems[] = {
        {.ndim = 2, .shape = {3, 64}, .type = WEFFT_C128, .options = "threads=2"},
        {.ndim = 1, .shape = {67}, .type = WEFFT_C64, .options = ""},
        {.ndim = 1, .shape = {83}, .options = ""},
        {.ndim = 2, .shape = {6, 7}, .kind = {WEFFT_DCT2, WEFFT_DST1}, .options = ""},
        {.ndim = 2, .shape = {12, 9}, .modes = {8}, .points = {0, 7}, .options = ""},
        {.ndim = 1, .shape = {8209}, .type = WEFFT_C128, .options = ""},
        {.ndim = 2, .shape = {16400, 2}, .kind = {WEFFT_DCT2, WEFFT_NONE}, .options = "threads=2"},
        {.ndim = 2, .shape = {6, 10}, .options = "engine=fftw"}};
    int count = LENGTH(problems) - (try_options("engine=fftw") == WEFFT_UNSUPPORTED);
    for (int i = 0; i < count; i++)
        check_shortage((shortage){.wanted = {.problem = problems[i], .ranks = 1}});
}

/* With a single candidate the requests do not depend on timings, so that none is missed. */
static void tuning_with_wisdom(void) {
    text folder = make_folder(), path = formatted("%s/wisdom", folder.characters);
    text options =
        formatted("effort=measure warmup=0 repeats=1 grid=2 slab=off wisdom='%s'", path.characters);
    shortage scene = small_block(2, options.characters);
    scene.wanted.problem.ndim = 2;
    scene.hits_first_rank = true;
    scene.fresh = path.characters;
    check_shortage(scene);
    scene.fresh = NULL;
    check_shortage(scene);
    remove_folder(&folder);
}

static void patient_tuning(void) {
    shortage scene = small_block(2, "effort=patient warmup=0 repeats=1");
    scene.wanted.problem.ndim = 2;
    scene.skipped = 96;
    check_shortage(scene);
    scene.lasts = true;
    check_shortage(scene);
}

const test allocation_tests[] = {{"every_transport", every_transport},
                                 {"slabs_and_pencils", slabs_and_pencils},
                                 {"rounds", rounds},
                                 {"users_boxes", users_boxes},
                                 {"halos", halos},
                                 {"products", products},
                                 {"later_calls", later_calls},
                                 {"every_kind_of_line", every_kind_of_line},
                                 {"tuning_with_wisdom", tuning_with_wisdom},
                                 {"patient_tuning", patient_tuning},
                                 {0}};
