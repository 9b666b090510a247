/* The lines of progress, and the ranked table. */
#include "tuner/log.h"

#include "core/text.h"
#include "tuner/ranking.h"

#include <stdarg.h>

void wf_log(FILE *file, const char *format, ...) {
    if (!file)
        return;
    char line[PATH_MAX + WF_MESSAGE_SIZE];
    va_list arguments;
    va_start(arguments, format);
    (void)vsnprintf(line, sizeof line, format, arguments);
    va_end(arguments);
    (void)fprintf(file, "wefft: %s\n", line);
    (void)fflush(file);
}

static const char *name_of(const wf_candidate *candidate) {
    return *candidate->name ? candidate->name : "all auto";
}

static const char *why_ended_early(const wf_timing *timing) {
    if (timing->is_hopeless)
        return "dropped early";
    return timing->is_late ? "out of time" : "";
}

void wf_log_trial(const wf_trials *trials, const wf_candidate *candidate, const wf_timing *timing,
                  int iteration) {
    char start[64] = "";
    wf_append(start, sizeof start, "%6.2f s, ", trials->clock.elapsed);
    if (iteration > 0)
        wf_append(start, sizeof start, "round %d", iteration);
    else
        wf_append(start, sizeof start, "trial %d", trials->count);
    const char *early = why_ended_early(timing);
    if (*candidate->why_skipped)
        wf_log(trials->progress, "%s: %s: skipped: %s", start, name_of(candidate),
               candidate->why_skipped);
    else
        wf_log(trials->progress, "%s: %s: %.3f ms (warmup %d, repeats %d%s%s)", start,
               candidate->name, 1e3 * timing->seconds, timing->warmup, timing->repeats,
               *early ? ", " : "", early);
}

static void print_row(const wf_trials *trials, const wf_candidate *candidate, int place,
                      FILE *file) {
    const wf_candidate *winner = wf_leader(trials, false);
    if (*candidate->why_skipped) {
        (void)fprintf(file, "%4s %11s %8s %6s %11s  %s (skipped: %s)\n", "-", "-", "-", "-", "-",
                      name_of(candidate), candidate->why_skipped);
        return;
    }
    const char *notes[] = {candidate == winner ? "chosen" : "",
                           candidate == &trials->candidates[0] ? "default" : "",
                           why_ended_early(&candidate->first)};
    char joined[64] = "";
    for (size_t i = 0; i < sizeof notes / sizeof *notes; i++)
        if (*notes[i])
            wf_append(joined, sizeof joined, "%s%s", *joined ? ", " : " (", notes[i]);
    (void)fprintf(file, "%4d %11.3f %8.2f %6d %11s  %s%s%s\n", place, 1e3 * candidate->seconds,
                  winner ? candidate->seconds / winner->seconds : 1, candidate->iteration_count,
                  wf_format_bytes(candidate->workspace_bytes).text, candidate->name, joined,
                  *joined ? ")" : "");
}

void wf_print_ranking(const wf_trials *trials, FILE *file) {
    if (!file)
        return;
    const wf_candidate *ranked[WF_MOST_CANDIDATES];
    wf_rank_candidates(trials, ranked);
    (void)fprintf(file, "%4s %11s %8s %6s %11s  %s\n", "rank", "ms", "/ chosen", "rounds",
                  "workspace", "options");
    for (int i = 0; i < trials->count; i++)
        print_row(trials, ranked[i], i + 1, file);
    if (trials->is_cut_short)
        (void)fputs("The time limit cut the search short.\n", file);
}
