/* Choosing transports. Every verdict on one is agreed, so all ranks take the same way. */
#include "runner/choice.h"

#include "comm/agree.h"
#include "core/sizes.h"
#include "core/text.h"

/* A workspace of this share of the array is small enough for memory=low. */
enum { ARRAY_OVER_WORKSPACE = 8 };

static bool is_allowed(wefft_platform platform, int allowed, int id, int sort) {
    const wf_transport *table = wf_find_transport(platform, id);
    return allowed >> id & 1 && (table && table->peer_buffer ? WF_DIRECT : WF_MESSAGES) == sort;
}

/* The first of the `allowed` ids whose table is in the build and has the property; or -1. */
static int first_with(wefft_platform platform, int allowed, bool (*has)(const wf_transport *)) {
    for (int id = 0; id < WF_TRANSPORT_COUNT; id++) {
        const wf_transport *table = wf_find_transport(platform, id);
        if (allowed >> id & 1 && table && has(table))
            return id;
    }
    return -1;
}

static bool goes_through_host(const wf_transport *table) {
    return table->goes_through_host;
}

static bool receives_anywhere(const wf_transport *table) {
    return table->capabilities.receives_anywhere;
}

static int replace_for_halos(wefft_platform platform, int allowed) {
    for (int id = 0; id < WF_TRANSPORT_COUNT; id++) {
        const wf_transport *table = wf_find_transport(platform, id);
        if (!(allowed >> id & 1) || !table || !table->for_halos)
            continue;
        allowed &= ~(1 << id);
        for (int other = 0; other < WF_TRANSPORT_COUNT; other++)
            allowed |= (wf_find_transport(platform, other) == table->for_halos) << other;
    }
    return allowed;
}

wefft_status wf_allow_transports(const wf_global_plan *global, int *allowed) {
    WF_TRY(wf_list_transports(global->problem.platform, global->options.transport, allowed));
    if (global->problem.halo.is_wanted)
        *allowed = replace_for_halos(global->problem.platform, *allowed);
    return WEFFT_OK;
}

static wefft_status try_transport(const wf_choice_request *request, int id) {
    const wf_transport *table = wf_find_transport(request->platform, id);
    if (request->assumes_all_work)
        return table ? WEFFT_OK : wf_probe_transport(request->platform, id);
    WF_TRY(wf_agree(request->team->comm, wf_probe_transport(request->platform, id)));
    if (table->check)
        WF_TRY(table->check(request->team, request->context));
    bool may_stage = first_with(request->platform, request->allowed, goes_through_host) >= 0;
    return table->check_speed && may_stage ? table->check_speed(request->team, request->context)
                                           : WEFFT_OK;
}

/* Why transports were passed over. */
typedef struct {
    wefft_status status; /* WEFFT_UNSUPPORTED, unless one lacked memory or failed otherwise */
    char text[WF_MESSAGE_SIZE];
} reason_list;

void wf_log_refusal(const wf_choice_request *request, int id) {
    if (request->logs)
        (void)fprintf(stderr, "wefft: transport %s cannot work here: %s\n", wf_transport_name(id),
                      wefft_error_message());
}

static void choose_one(const wf_choice_request *request, int sort, wf_choice *choice,
                       reason_list *reasons) {
    for (int id = 0; id < WF_TRANSPORT_COUNT && !choice->pair.of_sort[sort]; id++) {
        if (!is_allowed(request->platform, request->allowed, id, sort))
            continue;
        wefft_status status = try_transport(request, id);
        if (status == WEFFT_OK) {
            choice->pair.of_sort[sort] = wf_find_transport(request->platform, id);
            choice->ids |= 1 << id;
            return;
        }
        if (reasons->status == WEFFT_UNSUPPORTED)
            reasons->status = status;
        wf_append(reasons->text, sizeof reasons->text, "%stransport %s cannot work here: %s",
                  *reasons->text ? "; " : "", wf_transport_name(id), wefft_error_message());
        wf_log_refusal(request, id);
    }
}

bool wf_works_alone(const wf_transport *messages) {
    return messages && (messages->needs_allocator || messages->capabilities.packs_whole_chunks);
}

wefft_status wf_choose_transports(const wf_choice_request *request, wf_choice *choice) {
    reason_list reasons = {WEFFT_UNSUPPORTED, ""};
    const wf_transport **of_sort = choice->pair.of_sort;
    *choice = (wf_choice){0};
    choose_one(request, WF_DIRECT, choice, &reasons);
    int direct_ids = choice->ids;
    if (direct_ids && request->team->node_size == request->team->size)
        return WEFFT_OK;
    choose_one(request, WF_MESSAGES, choice, &reasons);
    if (wf_works_alone(of_sort[WF_MESSAGES])) {
        of_sort[WF_DIRECT] = NULL;
        choice->ids &= ~direct_ids;
    }
    if (of_sort[WF_MESSAGES])
        return WEFFT_OK;
    if (direct_ids)
        wf_append(reasons.text, sizeof reasons.text,
                  "%stransport %s works only within a node, but the ranks span several nodes",
                  *reasons.text ? "; " : "",
                  wf_transport_name(__builtin_ctz((unsigned)direct_ids)));
    return wf_fail(reasons.status, "%s", reasons.text);
}

/* Of the larger end's largest part. */
static int64_t array_bytes(const wf_global_plan *global) {
    const wf_problem *problem = &global->problem;
    int64_t bytes = 0;
    for (int side = WEFFT_IN; side <= WEFFT_OUT; side++) {
        wf_region part = wf_layout_largest(&global->layout[side], problem->shape[side]);
        bytes = wf_max(bytes, wf_region_volume(&part) * wf_element_bytes(problem->type[side]));
    }
    return bytes * problem->batch;
}

/* On the host, by the first transport that can land them in any array. Zeroed if there is none. */
static wf_choice messages_alone(int allowed) {
    int id = first_with(WEFFT_HOST, allowed, receives_anywhere);
    if (id < 0)
        return (wf_choice){0};
    return (wf_choice){.pair.of_sort[WF_MESSAGES] = wf_find_transport(WEFFT_HOST, id),
                       .ids = 1 << id};
}

/* On a GPU no cache rewards small rounds, and each costs launches and waits. So it takes the fewest
 * that keep the workspace small, which are about 8 for each buffer that holds one. */
static wefft_status try_few_rounds(const wf_global_plan *global, wf_workspace_estimator *estimate,
                                   void *context, wf_choice *choice) {
    static const int counts[] = {8, 10, 13, 17, 22};
    for (size_t i = 0; i < sizeof counts / sizeof *counts && !choice->in_rounds; i++) {
        wf_choice rival = {choice->pair, choice->ids, true, counts[i]};
        int64_t bytes = 0;
        WF_TRY(estimate(context, &rival, &bytes));
        if (bytes <= array_bytes(global) / ARRAY_OVER_WORKSPACE)
            *choice = rival;
    }
    return WEFFT_OK;
}

/* Rounds take an array that the caches hold half as long again, and spare little memory. */
enum { MOST_CACHED_BYTES = 4 << 20 };

/* The rivals are rounds; and for boxes that do not suit those, messages alone, which can land in
 * arrays from malloc where peers cannot store. Products share the workspace and gain by neither. */
wefft_status wf_choose_for_memory(const wf_global_plan *global, int allowed,
                                  wf_workspace_estimator *estimate, void *context,
                                  wf_choice *choice) {
    const wf_options *options = &global->options;
    bool shares_arrays = options->has_library_buffers && choice->pair.of_sort[WF_DIRECT] &&
                         !choice->pair.of_sort[WF_MESSAGES] &&
                         global->problem.platform == WEFFT_HOST;
    bool is_large = options->chunks > 0 || array_bytes(global) > MOST_CACHED_BYTES;
    if (options->prepares_products ||
        !(options->saves_memory || (shares_arrays && global->problem.in_place && is_large)))
        return WEFFT_OK;
    wf_choice rivals[2] = {{choice->pair, choice->ids, .in_rounds = true}, messages_alone(allowed)};
    bool may_send = options->saves_memory && global->problem.platform == WEFFT_HOST &&
                    choice->pair.of_sort[WF_DIRECT] && rivals[1].ids;
    int64_t least = 0;
    WF_TRY(estimate(context, choice, &least));
    if (least <= array_bytes(global) / ARRAY_OVER_WORKSPACE)
        return WEFFT_OK;
    if (global->problem.platform != WEFFT_HOST && !options->chunks)
        WF_TRY(try_few_rounds(global, estimate, context, choice));
    for (int i = 0; i < 1 + may_send && !choice->in_rounds; i++) {
        int64_t bytes = 0;
        WF_TRY(estimate(context, &rivals[i], &bytes));
        if (bytes < least) {
            *choice = rivals[i];
            break;
        }
    }
    return WEFFT_OK;
}

/* The model's rates are those of a host. */
wf_prediction wf_route_global_plan(wf_transport_pair pair, const wf_traits *traits, int node_size,
                                   wf_global_plan *global) {
    return wf_global_plan_for_nodes(global, traits, node_size,
                                    pair.of_sort[WF_DIRECT] &&
                                        global->problem.platform == WEFFT_HOST);
}

/* Messages reach a target only where that spares a copy. Before a transform they would be scattered
 * over it, while the workspace is laid out to take them as they come; memory=low accepts that. */
void wf_describe_transports(wf_transport_pair pair, wf_planner_input *input) {
    const wf_transport *direct = pair.of_sort[WF_DIRECT];
    const wf_transport *messages = pair.of_sort[WF_MESSAGES];
    bool is_promised = input->global->options.has_library_buffers;
    input->sends_messages = messages;
    input->capabilities = messages ? messages->capabilities : (wf_capabilities){0};
    bool is_low_memory =
        input->capabilities.receives_anywhere && input->global->options.saves_memory;
    input->reach = messages && !is_low_memory ? WF_REACHES_TARGET_OF_COPY : WF_REACHES_TARGET;
    bool is_reached = messages && is_promised && messages->reaches_arrays;
    input->unpacks_into_target = input->capabilities.uses_receive_buffer && !is_reached;
    if ((!direct && !messages) || (direct && !(is_promised && direct->reaches_arrays)) ||
        (input->capabilities.packs_whole_chunks && !is_reached))
        input->reach = WF_REACHES_NO_TARGET;
}
