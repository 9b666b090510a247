/* Tuning and wisdom for problems with walls, modes, points, batches, products and halos. */
#include "groups.h"
#include "tuned_plan.h"

#include <stdlib.h>
#include <unistd.h>

enum { RANKS = 3 };

static void tuned_plans_are_right(void) {
    MPI_Comm comm;
    for (int i = 0; i < 3 && join_first_ranks(RANKS, &comm); i++) {
        trial wanted = {.problem = {.ndim = 3,
                                    .shape = {12, 9, 16},
                                    .kind = {WEFFT_DCT2, WEFFT_FFT, WEFFT_FFT},
                                    .points = {0, 5},
                                    .modes = {8, 0, 10},
                                    .batch = 3,
                                    .options = i == 1 ? "wire=f32 products=now" : ""},
                        .halo = i == 2 ? &(wefft_halo){.width = {2, 1}, .periodic = {true}} : NULL,
                        .products = true};
        if (case_is_due())
            expect(
                count_trials(tune(comm, wanted, FROM_PROGRAM, "effort=patient time_limit=2"), ""),
                "nothing was timed");
    }
}

/* Each problem is searched once, though the file has entries for all before it. */
static void check_entries(MPI_Comm comm, const char *words) {
    static const wefft_halo halos[] = {{.width = {1, 1, 1}},
                                       {.width = {2, 1, 1}},
                                       {.width = {1, 1, 1}, .periodic = {true}},
                                       {.width = {1, 1, 1}, .side = WEFFT_OUT}};
    trial trials[8 + LENGTH(halos)];
    for (int i = 0; i < LENGTH(trials); i++) {
        trials[i] = small_cube(i == 7 ? "wire=f32" : "");
        trials[i].halo = i >= 8 ? &halos[i - 8] : NULL;
    }
    trials[1].problem.modes[0] = 8;
    trials[2].problem.modes[0] = 6;
    trials[3].problem.points[0] = 8;
    trials[4].problem.batch = 2;
    trials[5].problem.batch = 3;
    for (int d = 0; d < 3; d++)
        trials[6].problem.kind[d] = d ? WEFFT_FFT : WEFFT_DST2;
    for (int round = 0; round < 2; round++)
        for (int i = 0; i < LENGTH(trials); i++) {
            bool searches = count_trials(tune(comm, trials[i], FROM_PROGRAM, words), "") > 0;
            expect(searches == (round == 0), "problem %d %s", i,
                   searches ? "did not find its own entry" : "took another's entry");
        }
}

static void entries_do_not_answer_each_other(void) {
    MPI_Comm comm;
    if (!join_first_ranks(RANKS, &comm))
        return;
    char path[] = P_tmpdir "/wefft-test-XXXXXX";
    if (rank_in(comm) == 0 && close(mkstemp(path)) != 0)
        abort();
    MPI_Bcast(path, sizeof path, MPI_CHAR, 0, comm);
    check_entries(
        comm,
        formatted("effort=patient transport=%s+%s chunks=1 tune_kernels=off engine=%s wisdom=%s",
                  transport_names()[0], transport_names()[1], engine_names()[0], path)
            .characters);
    if (rank_in(comm) == 0)
        unlink(path);
}

const test solver_tuning_tests[] = {
    {"tuned_plans_are_right", tuned_plans_are_right},
    {"entries_do_not_answer_each_other", entries_do_not_answer_each_other},
    {0}};
