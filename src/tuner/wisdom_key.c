/* Describing a problem, its ranks and their hardware. Users' files hold these texts and digests, so
 * none of them may ever change for a request that can be planned today. */
#include "tuner/wisdom_key.h"

#include "comm/agree.h"
#include "comm/collectives.h"
#include "core/text.h"
#include "planner/problem_text.h"

#include <inttypes.h>
#include <string.h>

static const uint64_t empty_digest = 0xcbf29ce484222325;

/* FNV-1a over the number's eight bytes, the lowest first. */
static uint64_t digest_number(uint64_t digest, int64_t number) {
    for (int shift = 0; shift < 64; shift += 8)
        digest = (digest ^ ((uint64_t)number >> shift & 0xff)) * 0x100000001b3;
    return digest;
}

static void describe_boxes(const wf_request *request, wefft_side side, char *fact) {
    const wf_given_boxes *given = &request->given[side];
    int ndim = request->problem.ndim;
    if (!given->regions)
        return;
    uint64_t digest = empty_digest;
    for (int i = 0; i < WF_AXES; i++) {
        int axis = given->order.axis[i];
        if (axis < ndim || (axis == WF_BATCH_AXIS && request->problem.batch > 1))
            digest = digest_number(digest, axis);
    }
    for (int rank = 0; rank < request->team.size; rank++) {
        const wf_region *region = &given->regions[rank];
        bool is_empty = wf_region_volume(region) == 0;
        for (int d = 0; d < ndim; d++)
            digest = digest_number(digest_number(digest, is_empty ? 0 : region->start[d]),
                                   is_empty ? 0 : region->count[d]);
    }
    wf_append(fact, WF_FACT_SIZE, "%016" PRIx64, digest);
}

/* The norm is left out: it changes one factor, and so no choice. */
static void describe_problem(const wf_request *request, char facts[][WF_FACT_SIZE]) {
    const wf_problem *problem = &request->problem;
    wf_append_shape(facts[WF_FACT_SHAPE], WF_FACT_SIZE, problem);
    wf_append_kinds(facts[WF_FACT_KINDS], WF_FACT_SIZE, problem);
    wf_append(facts[WF_FACT_TYPE], WF_FACT_SIZE, "%s", wf_type_name(problem->type[WEFFT_IN]));
    wf_append_points(facts[WF_FACT_POINTS], WF_FACT_SIZE, problem);
    wf_append_modes(facts[WF_FACT_MODES], WF_FACT_SIZE, problem);
    wf_append_batch(facts[WF_FACT_BATCH], WF_FACT_SIZE, problem);
    wf_append_halo(facts[WF_FACT_HALO], WF_FACT_SIZE, problem);
    wf_append(facts[WF_FACT_IN_PLACE], WF_FACT_SIZE, "%s", problem->in_place ? "true" : "");
    describe_boxes(request, WEFFT_IN, facts[WF_FACT_IN_BOXES]);
    describe_boxes(request, WEFFT_OUT, facts[WF_FACT_OUT_BOXES]);
}

static wefft_status identify_hardware(const wf_request *request, char *fact) {
    const wf_platform *platform = NULL;
    WF_TRY(wf_find_platform(request->problem.platform, &platform));
    wf_platform_request wanted = {.threads = 1,
                                  .host_rank = request->team.host_rank,
                                  .host_size = request->team.host_size,
                                  .stream = request->stream};
    void *context = NULL;
    wf_engine_id engine = WF_ENGINE_AUTO;
    WF_TRY(platform->open(&wanted, &context, &engine));
    platform->enter(context);
    platform->identify(context, fact, WF_FACT_SIZE);
    platform->leave(context);
    platform->close(context);
    return WEFFT_OK;
}

/* One rank's term in the placement's digest, which is their sum. */
static uint64_t digest_place(uint64_t hardware, int rank, int first_on_node) {
    return digest_number(digest_number(hardware, rank), first_on_node);
}

/* The placement is left out where equal runs of ranks fill nodes of one kind. */
static wefft_status describe_placement(const wf_team *team, char facts[][WF_FACT_SIZE]) {
    uint64_t hardware = empty_digest;
    for (const char *letter = facts[WF_FACT_HARDWARE]; *letter; letter++)
        hardware = digest_number(hardware, (unsigned char)*letter);
    uint64_t sums[2] = {team->host_rank == 0,
                        digest_place(hardware, team->rank, team->node_ranks[0])};
    WF_TRY(wf_allreduce(team->comm, sums, 2, MPI_UINT64_T, MPI_SUM));
    uint64_t usual = 0;
    for (int rank = 0; rank < team->size && team->rank == 0; rank++)
        usual += digest_place(hardware, rank, rank - rank % team->host_size);
    wf_append(facts[WF_FACT_RANKS], WF_FACT_SIZE, "%d", team->size);
    wf_append(facts[WF_FACT_NODES], WF_FACT_SIZE, "%" PRIu64, sums[0]);
    if (sums[1] != usual || team->size % team->host_size != 0)
        wf_append(facts[WF_FACT_PLACEMENT], WF_FACT_SIZE, "%016" PRIx64, sums[1]);
    return WEFFT_OK;
}

wefft_status wf_make_wisdom_key(const wf_request *request, const wf_options *options,
                                bool moves_boxes, wf_wisdom_key *key) {
    const wf_team *team = &request->team;
    *key = (wf_wisdom_key){.moves_boxes = moves_boxes};
    describe_problem(request, key->facts);
    wf_options_format_changes(options, WF_TUNED | WF_CONDITION, key->given);
    wf_append(key->facts[WF_FACT_PLATFORM], WF_FACT_SIZE, "%s",
              wf_platform_name(request->problem.platform));
    wefft_status status = identify_hardware(request, key->facts[WF_FACT_HARDWARE]);
    wefft_status placed = describe_placement(team, key->facts);
    return wf_agree(team->comm, status != WEFFT_OK ? status : placed);
}
