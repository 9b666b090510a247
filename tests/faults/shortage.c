/* Makes a plan again and again, while one rank is refused one request after another. */
#include "shortage.h"

#include "system_calls.h"

#include "comm/calls.h"

#include <inttypes.h>
#include <string.h>
#include <unistd.h>

static wefft_status create(MPI_Comm comm, const trial *wanted, wefft_plan **plan) {
    return wanted->halo ? wefft_halo_create(comm, &wanted->problem, wanted->halo, plan)
                        : wefft_plan_create(comm, &wanted->problem, plan);
}

/* The arrays hold zeros. */
static wefft_status use(wefft_plan *plan) {
    enum { INPUT, OUTPUT, WORKSPACE, ARRAYS };
    bool is_given = strstr(wefft_plan_options(plan), "workspace=given");
    size_t bytes[] = {wefft_plan_bytes(plan, WEFFT_IN), wefft_plan_bytes(plan, WEFFT_OUT),
                      wefft_plan_workspace_bytes(plan)};
    void *arrays[ARRAYS] = {0};
    wefft_status status = WEFFT_OK;
    for (int i = 0; i < WORKSPACE + is_given && status == WEFFT_OK; i++)
        status = wefft_allocate(plan, bytes[i], &arrays[i]);
    if (status == WEFFT_OK && is_given)
        status = wefft_plan_set_workspace(plan, arrays[WORKSPACE], bytes[WORKSPACE]);
    if (status == WEFFT_OK)
        status = wefft_forward(plan, arrays[INPUT], arrays[OUTPUT]);
    if (status == WEFFT_OK && !is_given)
        status = wefft_convolve(plan, arrays[INPUT], arrays[OUTPUT], WEFFT_F64, arrays[INPUT]);
    for (int i = 0; i < ARRAYS; i++)
        wefft_free(arrays[i]);
    return status;
}

/* Where a file or a mapping is refused, the status may also say that a transport cannot work. */
static void expect_one_outcome(MPI_Comm comm, wefft_status status, const wefft_plan *plan,
                               refusal refused) {
    struct {
        wefft_status status;
        text options;
    } mine = {status, formatted("%s", plan ? wefft_plan_options(plan) : "")}, first = mine;
    MPI_Bcast(&first, sizeof first, MPI_BYTE, 0, comm);
    if (first.status == WEFFT_OK || !refused)
        expect_ok(status, "the attempt");
    else
        expect_refusal(comm, status, refused == REFUSED_HEAP ? WEFFT_NO_MEMORY : first.status,
                       "memory");
    expect(strcmp(mine.options.characters, first.options.characters) == 0,
           "the plan has '%s' here, but '%s' on the first rank", mine.options.characters,
           first.options.characters);
}

static void name_attempt(const shortage *scene, int number) {
    const wefft_problem *problem = &scene->wanted.problem;
    begin_case(0, "%s%s, options '%s': the %s rank is refused request %d%s",
               scene->wanted.halo ? "a halo of " : "", problem_as_text(problem).characters,
               problem->options, scene->hits_first_rank ? "first" : "last", number,
               scene->lasts ? " and all after it" : "");
}

/* Number 0 refuses nothing. Returns whether anything was refused. */
static bool attempt(MPI_Comm comm, const shortage *scene, int number, int *errors) {
    if (scene->fresh && rank_in(comm) == 0)
        unlink(scene->fresh);
    name_attempt(scene, number);
    bool is_hit = rank_in(comm) == (scene->hits_first_rank ? 0 : size_of(comm) - 1);
    wefft_plan *plan = NULL;
    begin_refusing(is_hit ? number : 0, scene->lasts);
    wefft_status status = create(comm, &scene->wanted, &plan);
    expect(!plan == (status != WEFFT_OK), "status %d does not go with the plan", status);
    if (plan && scene->goes_on)
        status = use(plan);
    int refused = (int)end_refusing();
    MPI_Allreduce(MPI_IN_PLACE, &refused, 1, MPI_INT, MPI_MAX, comm);
    expect_one_outcome(comm, status, plan, (refusal)refused);
    *errors += status != WEFFT_OK;
    if (scene->cannot_run)
        wefft_plan_destroy(plan);
    else
        check_and_destroy_plan(comm, plan, &scene->wanted);
    name_attempt(scene, number);
    return refused;
}

/* A communicator's first plan also makes what later ones share, and checks the transports. */
static bool attempt_on(MPI_Comm comm, const shortage *scene, int number, int *errors) {
    if (scene->is_later_plan)
        return attempt(comm, scene, number, errors);
    MPI_Comm fresh = MPI_COMM_NULL;
    MPI_Comm_dup(comm, &fresh);
    bool was_refused = attempt(fresh, scene, number, errors);
    MPI_Comm_free(&fresh);
    for (int polls = 0; !wf_comms_advance_leaving();)
        wf_idle(&polls);
    return was_refused;
}

static void refuse_in_turn(MPI_Comm comm, const shortage *scene) {
    int attempts = 0, errors = 0;
    attempt_on(comm, scene, 0, &errors);
    for (bool was_refused = true; was_refused; attempts++) {
        holdings before = current_holdings();
        was_refused = attempt_on(comm, scene, 1 + attempts * (1 + scene->skipped), &errors);
        holdings after = current_holdings();
        if (scene->has_foreign_files)
            after.files = before.files;
        expect(memcmp(&before, &after, sizeof before) == 0,
               "it leaks %" PRId64 " blocks, %" PRId64 " mapped bytes and %" PRId64 " files",
               after.blocks - before.blocks, after.mapped_bytes - before.mapped_bytes,
               after.files - before.files);
    }
    expect(errors > 0, "no refusal led to an error");
    note("  %s '%s': %d refusals, %d errors", problem_as_text(&scene->wanted.problem).characters,
         scene->wanted.problem.options, attempts - 1, errors);
}

void check_shortage(shortage scene) {
    MPI_Comm comm;
    if (!join_first_ranks(scene.wanted.ranks, &comm))
        return;
    trial *wanted = &scene.wanted;
    wefft_box boxes[2];
    const wefft_box **given[] = {&wanted->problem.in, &wanted->problem.out};
    for (wefft_side side = WEFFT_IN; side <= WEFFT_OUT; side++)
        if (wanted->boxes[side] != BOXES_DEFAULT) {
            boxes[side] = draw_box(comm, &wanted->problem, side, wanted->boxes[side], wanted->seed);
            *given[side] = &boxes[side];
        }
    refuse_in_turn(comm, &scene);
}
