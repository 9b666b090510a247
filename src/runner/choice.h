/* Choosing a plan's transports by rule, and telling the planner what they can do. */
#ifndef WF_RUNNER_CHOICE_H
#define WF_RUNNER_CHOICE_H

#include "planner/cost_model.h"
#include "runner/runner.h"

typedef struct {
    wf_transport_pair pair;
    int ids;        /* of the pair, one bit each */
    bool in_rounds; /* see planner/low_memory.h */
    int rounds;     /* 0: by rule */
} wf_choice;

typedef struct {
    const wf_team *team;
    wefft_platform platform;
    void *context;
    int allowed; /* one bit for each transport */
    bool logs;
    bool assumes_all_work; /* that are in the build: none is tried, and the choice is local */
} wf_choice_request;

/* The transports, one bit each, that the global plan's options and problem allow. Fails without
 * any. */
wefft_status wf_allow_transports(const wf_global_plan *global, int *allowed);

/* Collective, with an agreed status. The first allowed direct transport that works serves each
 * node, and the first other one serves what is left. */
wefft_status wf_choose_transports(const wf_choice_request *request, wf_choice *choice);

/* Under log=on, prints this thread's error as the reason why the transport is passed over. */
void wf_log_refusal(const wf_choice_request *request, int id);

/* Whether a transport that sends messages cannot join a direct one. Takes NULL. */
bool wf_works_alone(const wf_transport *messages);

/* Sets *bytes to the workspace that a choice would need, alike on all ranks. */
typedef wefft_status wf_workspace_estimator(void *context, const wf_choice *choice, int64_t *bytes);

/* Under memory=low, replaces the usual choice by one that needs less workspace, unless its own is
 * small already. It is collective if the estimator is. */
wefft_status wf_choose_for_memory(const wf_global_plan *global, int allowed,
                                  wf_workspace_estimator *estimate, void *context,
                                  wf_choice *choice);

/* Fits the global plan's decomposition to the nodes, and to the transports between their ranks. */
wf_prediction wf_route_global_plan(wf_transport_pair pair, const wf_traits *traits, int node_size,
                                   wf_global_plan *global);

/* Sets the input's capabilities and reach, once it has its traits. */
void wf_describe_transports(wf_transport_pair pair, wf_planner_input *input);

#endif
