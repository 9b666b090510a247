/* The product of grids, transports, chunk counts, datatype forms, engines and launch shapes. */
#include "sweep_candidates.h"

#include "../src/core/backend_table.h"
#include "ranks.h"

#include <stdlib.h>
#include <string.h>

enum { MOST_CHOICES = 256, CHOICE_SIZE = 96 };

typedef struct {
    int count;
    char words[MOST_CHOICES][CHOICE_SIZE];
} choices;

#define ADD(to, ...)                                                                               \
    ((to)->count < MOST_CHOICES                                                                    \
         ? (void)snprintf((to)->words[(to)->count++], CHOICE_SIZE, __VA_ARGS__)                    \
         : (void)0)

/* Adds the plan's word for `key` to `text`, unless that is auto. */
static void copy_word(const wefft_plan *plan, const char *key, char *text, size_t size) {
    const char *word = strstr(wefft_plan_options(plan), key);
    size_t used = strlen(text);
    if (word && strncmp(word + strlen(key), "auto", 4) != 0)
        (void)snprintf(text + used, size - used, "%s%.*s", used ? " " : "", (int)strcspn(word, " "),
                       word);
}

void describe_plan(const wefft_plan *plan, candidate *described) {
    static const char *const keys[] = {"grid=",
                                       "slab=",
                                       "transport=",
                                       "chunks=",
                                       "datatype_forward=",
                                       "datatype_backward=",
                                       "launch_shape=",
                                       "engine="};
    described->words[0] = '\0';
    for (size_t i = 0; i < sizeof keys / sizeof *keys; i++)
        copy_word(plan, keys[i], described->words, sizeof described->words);
}

/* Collective. Adds what a plan makes of `words`, if there is such a plan and that is new. */
static void add_if_distinct(wefft_problem problem, const char *words, const char *key,
                            choices *to) {
    char options[1 << 14], made[CHOICE_SIZE] = "";
    (void)snprintf(options, sizeof options, "%s %s", problem.options, words);
    problem.options = options;
    wefft_plan *plan = NULL;
    if (wefft_plan_create(MPI_COMM_WORLD, &problem, &plan) != WEFFT_OK)
        return;
    copy_word(plan, key, made, sizeof made);
    wefft_plan_destroy(plan);
    for (int i = 0; i < to->count; i++)
        if (strcmp(to->words[i], made) == 0)
            return;
    ADD(to, "%s", made);
}

/* The default stands for the slabs that it usually is. Pencils have no two axes to join. */
static void list_cuts(const wefft_problem *problem, bool transforms, choices *cuts) {
    int ranks = world_size();
    ADD(cuts, "grid=auto");
    if (problem->ndim > 2 && transforms)
        ADD(cuts, "grid=%d slab=off", ranks);
    for (int rows = 1; rows < ranks && problem->ndim > 2; rows++)
        if (ranks % rows == 0)
            ADD(cuts, "grid=%dx%d", rows, ranks / rows);
    if (problem->ndim > 1 && (problem->shape[0] % ranks || problem->shape[1] % ranks))
        ADD(cuts, "grid=%d", ranks);
}

static void add_forms(const char *transport, bool sends, bool has_bare_steps, choices *exchanges) {
    static const char *const forms[] = {"send", "receive"};
    bool has_forms = has_bare_steps && strstr(transport, "datatype");
    ADD(exchanges, "%s", transport);
    for (int chunks = 1; chunks <= 16 && sends && *transport; chunks *= 2) {
        if (!has_forms)
            ADD(exchanges, "%s chunks=%d", transport, chunks);
        for (int i = 0; i < 4 && has_forms; i++)
            ADD(exchanges, "%s chunks=%d datatype_forward=%s datatype_backward=%s", transport,
                chunks, forms[i % 2], forms[i / 2]);
    }
}

/* Each that sends messages, with and without the direct one, which is the platform's first. */
static void list_exchanges(const wefft_problem *problem, bool has_bare_steps, choices *exchanges) {
    static choices transports;
    char direct[CHOICE_SIZE] = "", words[2 * CHOICE_SIZE];
    for (int id = 0; id < WF_TRANSPORT_COUNT; id++) {
        const wf_backend_row *row = wf_transport_row(id);
        if (!row->needs[problem->platform])
            continue;
        if (!*direct) {
            (void)snprintf(direct, sizeof direct, "transport=%s", row->name);
            continue;
        }
        (void)snprintf(words, sizeof words, "%s+%s", direct, row->name);
        add_if_distinct(*problem, words, "transport=", &transports);
        (void)snprintf(words, sizeof words, "transport=%s", row->name);
        add_if_distinct(*problem, words, "transport=", &transports);
    }
    for (int i = 0; i < transports.count; i++)
        add_forms(transports.words[i], strcmp(transports.words[i], direct) != 0, has_bare_steps,
                  exchanges);
}

/* The engines, and on a GPU the launch shapes of the copy kernel, which cuFFT's sweeps use. */
static void list_kernels(const wefft_problem *problem, bool transforms, choices *kernels) {
    static const char *const shapes[] = {"auto",      "16x16x64",  "16x16x256", "32x32x128",
                                         "32x32x256", "32x32x512", "64x16x256", "16x64x256"};
    bool is_host = problem->platform == WEFFT_HOST;
    for (int id = 0; id < WF_ENGINE_COUNT; id++) {
        const wf_backend_row *row = wf_engine_row(id);
        char words[CHOICE_SIZE];
        (void)snprintf(words, sizeof words, "engine=%s", row->name);
        bool is_distinct = transforms ? id != WF_ENGINE_CUFFT : is_host && kernels->count == 0;
        if (row->needs[problem->platform] && is_distinct)
            add_if_distinct(*problem, words, "engine=", kernels);
    }
    for (size_t i = 0; i < sizeof shapes / sizeof *shapes && problem->platform == WEFFT_CUDA; i++)
        ADD(kernels, "%slaunch_shape=%s", transforms ? "engine=cufft " : "", shapes[i]);
}

wefft_status list_candidates(const wefft_problem *problem, candidate **list, int *count) {
    static choices cuts, exchanges, kernels;
    wefft_plan *plan = NULL;
    wefft_status status = from_library(wefft_plan_create(MPI_COMM_WORLD, problem, &plan));
    wefft_plan_destroy(plan);
    if (status)
        return status;
    int idle_axes = 0;
    for (int d = 0; d < problem->ndim; d++)
        idle_axes += problem->kind[d] == WEFFT_NONE;
    list_cuts(problem, idle_axes < problem->ndim, &cuts);
    list_exchanges(problem, idle_axes > 0, &exchanges);
    list_kernels(problem, idle_axes < problem->ndim, &kernels);
    *list = must_have(calloc(
        (size_t)cuts.count * (size_t)exchanges.count * (size_t)kernels.count + 1, sizeof **list));
    *count = 0;
    /* Packing for messages takes a sliver of a GPU's time, so shapes vary only beside ipc. */
    for (int e = 0; e < exchanges.count; e++)
        for (int k = 0; k < kernels.count; k++)
            for (int c = 0; c < cuts.count; c++)
                if (k == 0 || problem->platform == WEFFT_HOST || !*exchanges.words[e] ||
                    strcmp(exchanges.words[e], "transport=ipc") == 0)
                    (void)snprintf((*list)[(*count)++].words, sizeof(*list)->words,
                                   "%.40s %s %.40s", cuts.words[c], exchanges.words[e],
                                   kernels.words[k]);
    return WEFFT_OK;
}
