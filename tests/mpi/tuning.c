/* The tuner tries what its options ask for, keeps what the user fixed, and gives right plans. Which
 * candidate wins is up to the machine, so no test depends on that. */
#include "groups.h"
#include "tuned_plan.h"

#include <fenv.h>
#include <string.h>

enum { RANKS = 4 };

static bool is_host(void) {
    return settings.platform == WEFFT_HOST;
}

static void expect_trials(const tuned_plan *made, const char *part, bool wanted) {
    expect((count_trials(made, part) > 0) == wanted, "%s trial has '%s'", wanted ? "no" : "a",
           part);
}

static void expect_all_trials(const tuned_plan *made, const char *part) {
    expect(count_trials(made, "") > 1 && count_trials(made, part) == count_trials(made, ""),
           "%d of %d trials have '%s'", count_trials(made, part), count_trials(made, ""), part);
    expect(strstr(made->options.characters, part), "the plan lacks '%s'", part);
}

/* A transport that sends messages wherever the platform works. */
static const char *plain_messages(void) {
    return is_host() ? "transport=p2p" : "transport=staged";
}

static const char *direct_transport(void) {
    return is_host() ? "transport=shared" : "transport=ipc";
}

static void effort(void) {
    MPI_Comm comm;
    if (!join_first_ranks(RANKS, &comm))
        return;
    wefft_box usual[2];
    memcpy(usual, tune(comm, small_cube(""), FROM_PROGRAM, "")->boxes, sizeof usual);
    for (option_source source = 0; source < SOURCES; source++) {
        expect_trials(tune(comm, small_cube("effort=patient"), source, "effort=estimate"), "",
                      false);
        for (int patient = 0; patient < 2; patient++) {
            const tuned_plan *made =
                tune(comm, small_cube(""), source, patient ? "effort=patient" : "effort=measure");
            expect_trials(made, "slab=off", true);
            expect_trials(made, "grid=2x2", source == FROM_PROGRAM);
            expect_trials(made, "grid=1x4", source == FROM_PROGRAM);
            expect_trials(made, plain_messages(), patient);
            expect_trials(made, "chunks=2", patient);
            expect_trials(made, "strategy=streamed", patient && is_host());
            expect_trials(made, is_host() ? "engine=fftw" : "engine=cufft", patient);
            expect(source == FROM_PROGRAM || memcmp(made->boxes, usual, sizeof usual) == 0,
                   "the environment changed the boxes");
        }
    }
}

static void warmup_and_repeats(void) {
    MPI_Comm comm;
    for (option_source source = 0; source < SOURCES && join_first_ranks(2, &comm); source++) {
        trial cube = small_cube("effort=measure");
        expect_trials(tune(comm, cube, source, "warmup=3 repeats=4"), "(warmup 3, repeats 4)",
                      true);
        expect_trials(tune(comm, cube, source, "repeats=2"), "(warmup 0, repeats 2)", true);
    }
}

/* Without its limit, the second search would make some ten million round trips. */
static void time_limit(void) {
    MPI_Comm comm;
    for (option_source source = 0; source < SOURCES && join_first_ranks(RANKS, &comm); source++) {
        trial cube = small_cube("effort=patient time_limit=1000");
        expect_trials(tune(comm, cube, source, "time_limit=0"), "", false);
        const tuned_plan *made =
            tune(comm, cube, source, "warmup=1000 repeats=1000 time_limit=0.05");
        expect_trials(made, "repeats 1000", false);
        expect_trials(tune(comm, cube, source, "effort=measure time_limit=none"), "slab=off", true);
    }
}

static void kernels(void) {
    static const struct {
        const char *words;
        int shapes;
    } cases[] = {{"tune_kernels=on kernel_candidates=2", 2},
                 {"tune_kernels=on kernel_candidates=3", 3},
                 {"tune_kernels=on launch_shape=32x32x256", 0},
                 {"tune_kernels=auto effort=measure", 0},
                 {"tune_kernels=off effort=patient transport=ipc+shared", 0}};
    MPI_Comm comm;
    if (!join_first_ranks(2, &comm))
        return;
    for (int i = 0; i < SOURCES * LENGTH(cases); i++) {
        /* Only the copy kernel has launch shapes, and the built-in engine's cube needs none. */
        trial cube = small_cube(is_host() ? "tune_kernels=off kernel_candidates=1"
                                          : "tune_kernels=off kernel_candidates=1 engine=cufft");
        const tuned_plan *made = tune(comm, cube, i % SOURCES, cases[i / SOURCES].words);
        int shapes = count_trials(made, "launch_shape=");
        expect(shapes == (is_host() ? 0 : cases[i / SOURCES].shapes), "%d shapes were timed",
               shapes);
        expect(!strstr(made->options.characters, "tune_kernels=on"), "the plan would tune again");
    }
}

static void fixed_options_stay(void) {
    MPI_Comm comm;
    if (!join_first_ranks(RANKS, &comm))
        return;
    const char *fixed[] = {"grid=2x2", "slab=off", plain_messages(), "chunks=3",
                           is_host() ? "engine=builtin" : "launch_shape=32x32x256"};
    for (int i = 0; i < LENGTH(fixed); i++)
        if (case_is_due())
            expect_all_trials(tune(comm, small_cube(fixed[i]), FROM_PROGRAM, "effort=patient"),
                              fixed[i]);
    const tuned_plan *made = tune(comm, small_cube("transport=-shared-ipc-alltoall chunks=2"),
                                  FROM_PROGRAM, "effort=patient tune_kernels=off");
    expect_trials(made, direct_transport(), false);
    expect_trials(made, "alltoall", false);
    MPI_Comm cartesian;
    MPI_Cart_create(comm, 2, (int[]){1, 4}, (int[]){0, 0}, 0, &cartesian);
    expect_all_trials(
        tune(cartesian, small_cube(direct_transport()), FROM_PROGRAM, "effort=patient"),
        "grid=1x4");
    MPI_Comm_free(&cartesian);
}

static void across_nodes(void) {
    MPI_Comm comm;
    if (!join_first_ranks(RANKS, &comm))
        return;
    const tuned_plan *made =
        tune(comm, small_cube("node_size=2 chunks=2"), FROM_ENVIRONMENT, "effort=patient");
    expect_trials(made, is_host() ? "transport=shared+alltoall" : "transport=ipc+staged", true);
    expect_trials(made, plain_messages(), true);
    expect_trials(made, "only within a node", false);
}

static void datatype_forms(void) {
    MPI_Comm comm;
    if (!is_host()) {
        skip_test("the transport datatype is the host's");
    } else if (join_first_ranks(RANKS, &comm)) {
        trial cube = small_cube("transport=datatype chunks=1 grid=2x2 strategy=cached");
        expect_trials(tune(comm, cube, FROM_PROGRAM, "effort=patient"), "datatype_", false);
        cube.problem.kind[0] = cube.problem.kind[1] = cube.problem.kind[2] = WEFFT_NONE;
        const tuned_plan *made = tune(comm, cube, FROM_PROGRAM, "effort=patient");
        expect(count_trials(made, "datatype_forward=") == 4, "not all four forms were timed");
        made = tune(comm, cube, FROM_PROGRAM, "effort=patient datatype_forward=receive");
        expect_all_trials(made, "datatype_forward=receive");
        expect_trials(made, "datatype_backward=send", true);
    }
}

static void options_make_the_same_plan(void) {
    static tuned_plan first;
    MPI_Comm comm;
    if (!join_first_ranks(RANKS, &comm))
        return;
    first = *tune(comm, small_cube("node_size=2"), FROM_PROGRAM, "effort=patient");
    const tuned_plan *again =
        tune(comm, small_cube("effort=patient"), FROM_PROGRAM, first.options.characters);
    expect_trials(again, "", false);
    expect(strcmp(again->options.characters, first.options.characters) == 0 &&
               memcmp(again->boxes, first.boxes, sizeof first.boxes) == 0 &&
               again->digest == first.digest,
           "the plan differs from the tuned one, '%s'", first.options.characters);
}

static void same_bits(void) {
    MPI_Comm comm;
    if (join_first_ranks(RANKS, &comm)) {
        uint64_t usual = tune(comm, small_cube(""), FROM_PROGRAM, "")->digest;
        expect(
            tune(comm, small_cube(""), FROM_PROGRAM, "effort=measure")->digest == usual &&
                tune(comm, small_cube("engine=builtin"), FROM_PROGRAM, "effort=patient")->digest ==
                    usual,
            "tuning changed the bits");
    }
}

static void users_boxes_and_memory(void) {
    static const char *const memory[] = {"", "buffers=library", "workspace=given"};
    for (int i = 0; i < 9; i++) {
        text options =
            formatted("effort=patient warmup=0 repeats=1 time_limit=2 %s", memory[i % 3]);
        trial cube = small_cube(options.characters);
        cube.problem.type = i % 2 ? WEFFT_F32 : WEFFT_C128;
        cube.seed = (uint64_t)i;
        cube.ranks = RANKS - i % 2;
        cube.boxes[WEFFT_IN] = i / 3 == 1 ? BOXES_DEFAULT : BOXES_CUTS;
        cube.boxes[WEFFT_OUT] = i / 3 == 2 ? BOXES_DEFAULT : BOXES_BRICKS;
        if (case_is_due())
            check_trial(&cube);
    }
}

static void guards_in_place(void) {
    for (int ranks = 1; ranks <= 14; ranks++)
        if (case_is_due())
            check_trial(
                &(trial){.problem = {.ndim = 2,
                                     .shape = {28, 22},
                                     .batch = 5,
                                     .in_place = true,
                                     .options = "effort=patient warmup=0 repeats=1 time_limit=2"},
                         .boxes = {BOXES_INTERLEAVED, BOXES_INTERLEAVED},
                         .ranks = ranks});
}

static void short_axis_is_shared_out(void) {
    MPI_Comm comm;
    if (!join_first_ranks(RANKS, &comm))
        return;
    trial flat = {.problem = {.ndim = 3, .shape = {16, 16, 1}, .type = WEFFT_C128}};
    const tuned_plan *made = tune(comm, flat, FROM_PROGRAM, "effort=measure");
    expect_trials(made, "grid=2x2", false);
    for (int side = WEFFT_IN; side <= WEFFT_OUT; side++)
        expect(box_volume(&made->boxes[side], 3) == 16 * 16 / RANKS, "the work is not shared out");
}

/* Of ranks split 4+1+1, two groups tune different sizes, and the third never calls. */
static void separate_groups(void) {
    MPI_Comm comm, own;
    if (!join_first_ranks(6, &comm))
        return;
    int group = rank_in(comm) < 4 ? 0 : rank_in(comm) - 3;
    MPI_Comm_split(comm, group, 0, &own);
    trial cube = small_cube("");
    cube.problem.shape[0] += group;
    if (group < 2)
        expect_trials(tune(own, cube, FROM_PROGRAM, "effort=patient"), "", true);
    MPI_Comm_free(&own);
}

static void unscaled_data_stays_finite(void) {
    MPI_Comm comm;
    if (!is_host()) {
        skip_test("a GPU raises no flags");
    } else if (join_first_ranks(2, &comm)) {
        trial cube = small_cube("");
        cube.problem.type = WEFFT_C64;
        cube.problem.norm = WEFFT_NORM_NONE;
        feclearexcept(FE_OVERFLOW);
        tune(comm, cube, FROM_PROGRAM, "effort=measure warmup=20 repeats=20");
        expect(!fetestexcept(FE_OVERFLOW), "the tuner's data overflowed");
    }
}

/* No machine holds these 16 TiB, but under workspace=given the plan itself needs none of them. */
static void what_does_not_fit_is_skipped(void) {
    MPI_Comm comm;
    if (!is_host()) {
        skip_test("cuFFT itself would not plan such a size");
    } else if (join_first_ranks(2, &comm)) {
        wefft_problem huge = {.ndim = 3,
                              .shape = {16384, 8192, 8192},
                              .type = WEFFT_C128,
                              .options = "effort=patient workspace=given"};
        wefft_plan *plan = NULL;
        expect_ok(wefft_plan_create(comm, &huge, &plan), "planning");
        wefft_plan_destroy(plan);
        huge.options = "effort=patient";
        expect_refusal(comm, wefft_plan_create(comm, &huge, &plan), WEFFT_NO_MEMORY, "workspace");
    }
}

static void faults_are_reported(void) {
    MPI_Comm comm;
    if (!join_first_ranks(RANKS, &comm))
        return;
    trial cube = small_cube("effort=patient");
    expect_refusal(comm, try_tuning(comm, cube, FROM_PROGRAM, "grid=3x2")->status, WEFFT_INVALID,
                   "3x2");
    const char *foreign = is_host() ? "engine=cufft" : "engine=fftw";
    expect_refusal(comm, try_tuning(comm, cube, FROM_ENVIRONMENT, foreign)->status,
                   WEFFT_UNSUPPORTED, "engine");
    const char *words = rank_in(comm) == 2 ? "repeats=3" : "";
    expect_refusal(comm, try_tuning(comm, cube, FROM_ENVIRONMENT, words)->status, WEFFT_INVALID,
                   "repeats|rank 2");
    /* Ranks that agree on the effort may still differ in who set it. */
    expect_trials(tune(comm, small_cube(""), rank_in(comm) % SOURCES, "effort=measure"), "grid=2x2",
                  true);
}

const test tuning_tests[] = {{"effort", effort},
                             {"warmup_and_repeats", warmup_and_repeats},
                             {"time_limit", time_limit},
                             {"kernels", kernels},
                             {"fixed_options_stay", fixed_options_stay},
                             {"across_nodes", across_nodes},
                             {"datatype_forms", datatype_forms},
                             {"options_make_the_same_plan", options_make_the_same_plan},
                             {"same_bits", same_bits},
                             {"users_boxes_and_memory", users_boxes_and_memory},
                             {"guards_in_place", guards_in_place},
                             {"short_axis_is_shared_out", short_axis_is_shared_out},
                             {"separate_groups", separate_groups},
                             {"unscaled_data_stays_finite", unscaled_data_stays_finite},
                             {"what_does_not_fit_is_skipped", what_does_not_fit_is_skipped},
                             {"faults_are_reported", faults_are_reported},
                             {0}};
