/* Problems in words. */
#include "planner/problem_text.h"

#include "core/notation.h"
#include "core/text.h"

#include <inttypes.h>
#include <string.h>

const char *wf_kind_name(wefft_kind kind) {
    static const char *const names[] = {"",     "fft",  "none", "rfft", "dct1", "dct2", "dct3",
                                        "dct4", "dst1", "dst2", "dst3", "dst4", "dht"};
    return names[kind];
}

const char *wf_type_name(wefft_type type) {
    static const char *const names[] = {"f64", "f32", "c128", "c64"};
    return names[type];
}

const char *wf_platform_name(wefft_platform platform) {
    return platform == WEFFT_HOST ? "host" : "cuda";
}

static void append_counts(char *text, size_t size, const int64_t *counts, int ndim) {
    for (int d = 0; d < ndim; d++)
        wf_append(text, size, "%s%" PRId64, d ? "x" : "", counts[d]);
}

void wf_append_shape(char *text, size_t size, const wf_problem *problem) {
    append_counts(text, size, problem->length, problem->ndim);
}

void wf_append_kinds(char *text, size_t size, const wf_problem *problem) {
    for (int d = 0; d < problem->ndim; d++)
        wf_append(text, size, "%s%s", d ? "," : "", wf_kind_name(problem->kind[d]));
}

static void append_if_short(char *text, size_t size, const int64_t *counts,
                            const wf_problem *problem) {
    if (memcmp(counts, problem->length, sizeof problem->length) != 0)
        append_counts(text, size, counts, problem->ndim);
}

void wf_append_points(char *text, size_t size, const wf_problem *problem) {
    append_if_short(text, size, problem->shape[WEFFT_IN], problem);
}

void wf_append_modes(char *text, size_t size, const wf_problem *problem) {
    int64_t modes[WF_AXES];
    for (int d = 0; d < WF_AXES; d++)
        modes[d] = problem->modes[d] ? problem->modes[d] : problem->length[d];
    append_if_short(text, size, modes, problem);
}

void wf_append_batch(char *text, size_t size, const wf_problem *problem) {
    if (problem->batch > 1)
        wf_append(text, size, "%" PRId64, problem->batch);
}

void wf_append_halo(char *text, size_t size, const wf_problem *problem) {
    const wf_halo *halo = &problem->halo;
    if (!halo->is_wanted)
        return;
    append_counts(text, size, halo->width, problem->ndim);
    for (int d = 0; d < problem->ndim; d++)
        wf_append(text, size, ",%s", wf_has_axis(halo->periodic, d) ? "periodic" : "bounded");
    wf_append(text, size, ",%s", halo->side == WEFFT_IN ? "in" : "out");
}

static void append_field(char *text, const char *name, const wf_problem *problem,
                         void (*append_value)(char *, size_t, const wf_problem *),
                         const char *usual) {
    char value[WF_PROBLEM_TEXT_SIZE] = "";
    append_value(value, sizeof value, problem);
    wf_append(text, WF_PROBLEM_TEXT_SIZE, "; %s %s", name, *value ? value : usual);
}

/* As far as its text goes, the problem with its axes in the reader's order. */
static wf_problem in_listed_order(const wf_problem *problem) {
    wf_problem listed = *problem;
    listed.halo.periodic = 0;
    for (int place = 0; place < problem->ndim; place++) {
        int d = wf_listed_entry(place, problem->ndim);
        listed.length[place] = problem->length[d];
        listed.modes[place] = problem->modes[d];
        listed.kind[place] = problem->kind[d];
        listed.shape[WEFFT_IN][place] = problem->shape[WEFFT_IN][d];
        listed.halo.width[place] = problem->halo.width[d];
        listed.halo.periodic |= (wf_axis_set)wf_has_axis(problem->halo.periodic, d) << place;
    }
    return listed;
}

void wf_describe_options(const wf_options *options, char text[WF_OPTIONS_TEXT_SIZE]) {
    wf_options listed = *options;
    for (int place = 0; place < options->grid.length; place++)
        listed.grid.parts[place] =
            options->grid.parts[wf_listed_entry(place, options->grid.length)];
    wf_options_format(&listed, text);
}

void wf_problem_format(const wf_problem *problem, char text[WF_PROBLEM_TEXT_SIZE]) {
    static const char *const norms[] = {"backward", "none", "forward", "ortho"};
    const wf_problem listed = in_listed_order(problem);
    problem = &listed;
    text[0] = '\0';
    wf_append(text, WF_PROBLEM_TEXT_SIZE, "shape ");
    wf_append_shape(text, WF_PROBLEM_TEXT_SIZE, problem);
    wf_append(text, WF_PROBLEM_TEXT_SIZE, "; type %s; kinds ",
              wf_type_name(problem->type[WEFFT_IN]));
    wf_append_kinds(text, WF_PROBLEM_TEXT_SIZE, problem);
    append_field(text, "points", problem, wf_append_points, "all");
    append_field(text, "modes", problem, wf_append_modes, "all");
    append_field(text, "batch", problem, wf_append_batch, "1");
    wf_append(text, WF_PROBLEM_TEXT_SIZE, "; norm %s; platform %s; in_place %s",
              norms[problem->norm], wf_platform_name(problem->platform),
              problem->in_place ? "true" : "false");
    append_field(text, "halo", problem, wf_append_halo, "none");
}
