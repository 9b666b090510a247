/* Overlap on the receiving side: the last sweeps run while messages are on their way. */
#include "overlap.h"

#include "groups.h"
#include "job.h"

#include <string.h>

/* On the slow link, one poll in so many finds anything. */
enum { POLLS_PER_ANSWER = 7 };

/* Of the words in a field, one in so many is looked at. */
enum { SAMPLE_STEP = 61 };

static bool is_slow;
static const job *watched;
static bool was_polled_midway;

static bool has_half_written_field(const job *which) {
    const uint32_t *words = which->to.pointer;
    int64_t count = box_volume(&which->to_box, which->result.ndim) *
                    (int64_t)(element_bytes(which->result.type) / sizeof *words);
    bool is_found[2] = {false, false};
    for (int64_t i = 0; i < count; i += SAMPLE_STEP)
        is_found[words[i] == which->to.filler] = true;
    return is_found[0] && is_found[1];
}

bool link_holds_back(void) {
    static unsigned polls;
    if (!is_slow)
        return false;
    if (watched && !was_polled_midway)
        was_polled_midway = has_half_written_field(watched);
    return ++polls % POLLS_PER_ANSWER != 0;
}

static bool runs_on_host(void) {
    if (settings.platform != WEFFT_HOST)
        skip_test("only the host overlaps on the receiving side");
    return settings.platform == WEFFT_HOST;
}

/* Only the last sweep stores into these targets. So if a request is polled while the first field is
 * half written, some of that sweep's chunks ran before an exchange had ended. */
static void readers_begin_early(void) {
    static const struct {
        int ranks;
        wefft_problem problem;
        const char *options;
        bool overlaps;
    } cases[] = {
        {4, {3, {32, 8, 128}, .type = WEFFT_C128}, "grid=2x2 transport=p2p", true},
        {4, {3, {32, 8, 128}, .type = WEFFT_C128}, "grid=2x2 transport=alltoall", true},
        {4, {3, {32, 8, 128}, .type = WEFFT_C128}, "grid=2x2 transport=datatype", true},
        {4,
         {3, {32, 32, 128}, .kind = {WEFFT_FFT, WEFFT_FFT, WEFFT_NONE}, .type = WEFFT_C128},
         "transport=shared+p2p grid=4 node_size=2 combine=off",
         true},
        {2, {2, {512, 512}, .type = WEFFT_C128, .batch = 3}, "transport=p2p", true},
        {2, {2, {512, 512}, .type = WEFFT_C128}, "transport=p2p", false}};
    MPI_Comm comm;
    for (int i = 0; i < 2 * LENGTH(cases) && runs_on_host(); i++) {
        text options = formatted("chunks=8 %s", cases[i / 2].options);
        trial wanted = {cases[i / 2].problem, .seed = (uint64_t)i, .keeps_its_options = true};
        wanted.problem.options = options.characters;
        job one;
        if (!join_first_ranks(cases[i / 2].ranks, &comm))
            continue;
        if (plan_job(comm, &wanted, (wefft_direction)(i % 2), &one)) {
            is_slow = true, was_polled_midway = false, watched = &one;
            expect_ok(run_job(&one), "running");
            is_slow = false, watched = NULL;
            MPI_Allreduce(MPI_IN_PLACE, &was_polled_midway, 1, MPI_C_BOOL, MPI_LOR, comm);
            expect(was_polled_midway == cases[i / 2].overlaps, "the last sweep %s the exchange",
                   was_polled_midway ? "overlapped" : "waited for");
            check_job(&one);
        }
        destroy_job(&one);
    }
}

/* One chunk leaves no room for sections. The last of these is thinner than the others. */
static void same_bits(void) {
    static const char *const options[] = {"chunks=1", "chunks=16"};
    for (int number = 0; number < 4 && runs_on_host(); number++) {
        outcome found[LENGTH(options)];
        for (int i = 0; i < LENGTH(options); i++) {
            text words = formatted("transport=p2p grid=2x2 %s", options[i]);
            found[i] = check_trial(&(trial){.problem = {3,
                                                        {22, 12, 280},
                                                        .type = (wefft_type)number,
                                                        .options = words.characters},
                                            .ranks = 4,
                                            .keeps_its_options = true});
        }
        for (int way = RUN_FORWARD; way <= RUN_BACKWARD; way++)
            expect(found[0].results[way].digest == found[1].results[way].digest,
                   "sections change the bits of the %s run", run_names[way]);
    }
}

/* The last sweep is then an exchange itself, into the targets, and can read no sections. */
static void output_in_uneven_boxes(void) {
    for (uint64_t seed = 0; seed < 6 && runs_on_host(); seed++)
        check_trial(&(trial){
            .problem =
                {2, {24, 20}, .type = WEFFT_C128, .batch = 12, .options = "transport=p2p chunks=4"},
            .seed = seed,
            .ranks = 4,
            .boxes[WEFFT_OUT] = BOXES_CUTS});
}

/* One in eight has so many fields that they form groups. */
static wefft_problem draw_problem(chance *source) {
    bool has_groups = one_in(source, 8);
    wefft_problem problem = {.ndim = draw_between(source, 3, one_in(source, 4) ? 4 : 3),
                             .type = (wefft_type)draw_between(source, WEFFT_F64, WEFFT_C64),
                             .batch = one_in(source, 2) ? draw_between(source, 2, 5) : 0,
                             .in_place = !has_groups && one_in(source, 3)};
    for (int d = 0; d < problem.ndim; d++) {
        bool is_last = d + 1 == problem.ndim;
        problem.shape[d] = is_last ? draw_between(source, 40, 150) : draw_between(source, 3, 12);
        problem.modes[d] = one_in(source, 8) ? draw_between(source, 2, problem.shape[d]) : 0;
    }
    if (problem.batch && one_in(source, 3)) { /* several fields to a section */
        problem.batch += 12;
        problem.shape[problem.ndim - 1] = problem.modes[problem.ndim - 1] = 9;
    }
    if (has_groups)
        problem = (wefft_problem){3,
                                  {draw_between(source, 20, 24), 20, 160},
                                  .type = one_in(source, 2) ? WEFFT_C128 : WEFFT_F64,
                                  .batch = draw_between(source, 9, 13)};
    return problem;
}

/* Returns whether any rank's plan has deferred steps. */
static bool check_random_problem(MPI_Comm comm, const char *way, uint64_t seed) {
    static const char *const further[] = {"",          "slab=off",          "wire=f32",
                                          "threads=2", "message_limit=900", "buffers=library"};
    chance source = chance_for(seed, 'O');
    trial wanted = {draw_problem(&source), .seed = seed};
    wanted.products = one_in(&source, 4);
    for (int side = 0; side < 2; side++)
        wanted.boxes[side] = one_in(&source, 4) ? BOXES_CUTS : BOXES_DEFAULT;
    text options =
        formatted("%s combine=off %s", way, further[draw_between(&source, 0, LENGTH(further) - 1)]);
    append(&options, " chunks=%d", draw_between(&source, 2, 12));
    append(&options, " grid=%s", one_in(&source, 2) ? "2x2" : "4");
    append(&options, " cache_size=%d", 64 << draw_between(&source, 0, 14));
    wanted.problem.options = options.characters;
    wefft_plan *plan = plan_trial(comm, &wanted);
    int overlaps = plan && strstr(report_of(plan), "overlaps");
    is_slow = true;
    check_and_destroy_plan(comm, plan, &wanted);
    is_slow = false;
    MPI_Allreduce(MPI_IN_PLACE, &overlaps, 1, MPI_INT, MPI_LOR, comm);
    return overlaps;
}

/* Each transport alone, and beside stores into the peers of a node. */
static void random_problems(void) {
    const char *const *names = transport_names();
    MPI_Comm comm;
    if (!runs_on_host() || !join_first_ranks(4, &comm))
        return;
    uint64_t seed = settings.seed;
    for (const char *const *name = names + 1; *name; name++) {
        text ways[2] = {formatted("transport=%s", *name),
                        formatted("transport=%s+%s node_size=2", names[0], *name)};
        int overlaps = 0;
        for (int i = 0; i < settings.count; i++)
            overlaps += check_random_problem(comm, ways[i % 2].characters, seed++);
        expect(overlaps > 0 || settings.count < 8 || *settings.options,
               "no problem overlapped under %s", *name);
    }
}

const test overlap_tests[] = {{"readers_begin_early", readers_begin_early},
                              {"same_bits", same_bits},
                              {"output_in_uneven_boxes", output_in_uneven_boxes},
                              {"random_problems", random_problems},
                              {0}};
