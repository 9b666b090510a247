/* A case's results as text and as JSON. */
#include "report.h"

#include "boxes.h"
#include "ranks.h"
#include "spelling.h"

const char *const status_names[] = {"ok", "missing", "failed"};

label case_label(const race *results) {
    const wefft_problem *problem = &results->problem;
    char draw[16] = "", fields[32] = "";
    if (results->draw)
        (void)snprintf(draw, sizeof draw, "%d: ", results->draw);
    if (problem->batch > 1)
        (void)snprintf(fields, sizeof fields, ", %d fields", (int)problem->batch);
    label made;
    (void)snprintf(made.text, sizeof made.text, "%s%.180s %s%s%s", draw,
                   spell_shape(problem->ndim, problem->shape, "x").text, type_names[problem->type],
                   problem->in_place ? " in place" : "", fields);
    return made;
}

label entry_label(const race *results, int index) {
    const entry *self = &results->entries[index];
    const char *detail = self->layout ? layout_names[self->layout] : self->problem.options;
    label made;
    (void)snprintf(made.text, sizeof made.text, "%s%s%s", results->names[index], detail ? " " : "",
                   detail ? detail : "");
    return made;
}

/* Of a peer's two entries, the faster one counts. */
static bool counts(const race *results, const entry *self) {
    for (int i = 0; i < results->count; i++) {
        const entry *other = &results->entries[i];
        if (other->maker == self->maker && other->problem.in_place != self->problem.in_place &&
            other->status == ENTRY_READY && !other->retired && other->median < self->median)
            return false;
    }
    return self->status == ENTRY_READY && !self->retired;
}

/* The entry's time over that of Wefft at its defaults; zero if that did not run. */
static double ratio_of(const race *results, const entry *self) {
    const entry *first = &results->entries[0];
    bool known = first->maker == &wefft_contender && was_timed(first);
    return known ? self->median / first->median : 0;
}

static void print_row(const race *results, int index) {
    const entry *self = &results->entries[index];
    int width = printf("  %s%s", entry_label(results, index).text,
                       self->problem.in_place ? " in place" : "");
    printf("%*s", width < 30 ? 30 - width : 0, "");
    if (!was_timed(self)) {
        printf(" %s: %s\n", status_names[self->status], self->remark);
        return;
    }
    printf(" %10.3f %10.3f %6.1f%%", 1e3 * self->median, 1e3 * self->least,
           100 * (self->upper_quartile - self->lower_quartile) / self->median);
    if (counts(results, self) && ratio_of(results, self) > 0)
        printf(" %8.2f", ratio_of(results, self));
    else
        printf(" %8s", "");
    printf(" %8.1e  %s\n", self->error, self->remark);
    if (is_wefft(self) && !self->maker->is_fftw_layer)
        printf("    planning %.3f ms, and %.3f ms of page faults; workspace %.2f local arrays\n",
               1e3 * (self->setup.total - self->setup.paging), 1e3 * self->setup.paging,
               self->workspace_arrays);
}

void print_table(const race *results) {
    const wefft_problem *problem = &results->problem;
    printf("%s, %s, ranks: %d, turns: %d\n", case_label(results).text,
           platform_names[problem->platform], world_size(), results->repeats);
    printf("  %-28s %10s %10s %7s %8s %8s\n", "", "median ms", "least ms", "spread", "/ wefft",
           "error");
    for (int i = 0; i < results->count; i++)
        print_row(results, i);
    putchar('\n');
}

void print_text_member(FILE *file, const char *key, const char *text) {
    (void)fprintf(file, ", \"%s\": \"", key);
    for (; text && *text; text++)
        if (*text == '"' || *text == '\\' || (unsigned char)*text < ' ')
            (void)fprintf(file, "\\u%04x", (unsigned)*text);
        else
            (void)fputc(*text, file);
    (void)fputc('"', file);
}

static void print_json_entry(FILE *file, const race *results, const char *name, const entry *self) {
    (void)fprintf(file, "{\"name\": \"%s\", \"in_place\": %s", name,
                  self->problem.in_place ? "true" : "false");
    print_text_member(file, "options", self->problem.options);
    print_text_member(file, "boxes", layout_names[self->layout]);
    print_text_member(file, "status", status_names[self->status]);
    print_text_member(file, "remark", self->remark);
    if (was_timed(self)) {
        (void)fprintf(file,
                      ", \"counts\": %s, \"error\": %.3e, \"median\": %.6e, \"least\": %.6e, "
                      "\"lower_quartile\": %.6e, \"upper_quartile\": %.6e, \"most\": %.6e",
                      counts(results, self) ? "true" : "false", self->error, self->median,
                      self->least, self->lower_quartile, self->upper_quartile, self->most);
        (void)fprintf(file, ", \"turns\": %d", self->turns);
        if (ratio_of(results, self) > 0)
            (void)fprintf(file, ", \"over_wefft\": %.4f", ratio_of(results, self));
        if (is_wefft(self) && !self->maker->is_fftw_layer)
            (void)fprintf(
                file, ", \"planning\": %.6e, \"paging\": %.6e, \"workspace_arrays\": %.4f",
                self->setup.total - self->setup.paging, self->setup.paging, self->workspace_arrays);
    }
    (void)fputc('}', file);
}

void print_json(FILE *file, const race *results) {
    const wefft_problem *problem = &results->problem;
    (void)fprintf(
        file,
        "{\"shape\": [%s], \"type\": \"%s\", \"platform\": \"%s\", \"ranks\": %d, \"repeats\": %d, "
        "\"fields\": %d, \"seed\": %d, \"draw\": %d, \"entries\": [",
        spell_shape(problem->ndim, problem->shape, ", ").text, type_names[problem->type],
        platform_names[problem->platform], world_size(), results->repeats, (int)problem->batch,
        results->seed, results->draw);
    for (int i = 0; i < results->count; i++) {
        (void)fprintf(file, "%s", i ? ", " : "");
        print_json_entry(file, results, results->names[i], &results->entries[i]);
    }
    (void)fputs("]}\n", file);
}
