/* Many cases in brief: a line for each, and then the geometric means and the worst cases. */
#include "summary.h"

#include "ranks.h"
#include "report.h"

#include <math.h>
#include <stdlib.h>

enum { WORST_SHOWN = 5, LABEL_WIDTH = 40 };

struct summarised_case {
    label name;
    double seconds[MOST_ENTRIES]; /* NaN where an entry was not timed */
    double speed;                 /* in the comparison that is being printed */
};

/* A set of entries, of which each case's fastest counts. */
typedef uint64_t rivals;

_Static_assert(MOST_ENTRIES <= 64, "a set of entries is one word");

static double speed_over(const summarised_case *self, int ours, rivals others) {
    double fastest = NAN;
    for (int i = 0; i < MOST_ENTRIES; i++)
        if (others >> i & 1)
            fastest = fmin(fastest, self->seconds[i]);
    return fastest / self->seconds[ours];
}

static rivals peers_of(const race *results, bool distributed_only) {
    rivals peers = 0;
    for (int i = 0; i < results->count; i++) {
        const contender *maker = results->entries[i].maker;
        if (maker && maker->is_peer && !(distributed_only && maker->alone))
            peers |= (rivals)1 << i;
    }
    return peers;
}

static void print_heading(const race *results) {
    printf("Median microseconds of a round trip. In brackets, the speed over the fastest peer.\n");
    for (int i = 0; i < results->count; i++)
        printf("%s%s", i ? " | " : "Columns: ", entry_label(results, i).text);
    putchar('\n');
}

void add_to_summary(summary *self, const race *results) {
    if (self->count == 0)
        print_heading(results);
    self->cases = must_have(realloc(self->cases, (size_t)(self->count + 1) * sizeof *self->cases));
    summarised_case *added = &self->cases[self->count++];
    added->name = case_label(results);
    for (int i = 0; i < results->count; i++)
        added->seconds[i] = was_timed(&results->entries[i]) ? results->entries[i].median : NAN;
    printf("%-*s", LABEL_WIDTH, added->name.text);
    for (int i = 0; i < results->count; i++) {
        const entry *each = &results->entries[i];
        double speed = speed_over(added, i, peers_of(results, false));
        if (was_timed(each))
            printf(" %10.1f", 1e6 * each->median);
        else
            printf(" %10s", status_names[each->status]);
        if (is_wefft(each) && isnan(speed))
            printf("%7s", "");
        else if (is_wefft(each))
            printf(" (%.2f)", speed);
    }
    putchar('\n');
}

/* Cases without a speed go last. */
static int slowest_first(const void *one, const void *other) {
    double left = fmin(((const summarised_case *)one)->speed, INFINITY);
    double right = fmin(((const summarised_case *)other)->speed, INFINITY);
    return (left > right) - (left < right);
}

static void compare(summary *self, const race *last, int ours, rivals others, const char *name) {
    int count = 0;
    double logarithms = 0;
    for (summarised_case *each = self->cases; each < self->cases + self->count; each++) {
        each->speed = speed_over(each, ours, others);
        count += !isnan(each->speed);
        logarithms += isnan(each->speed) ? 0 : log(each->speed);
    }
    if (count == 0)
        return;
    qsort(self->cases, (size_t)self->count, sizeof *self->cases, slowest_first);
    printf("\n%s over %s: geometric mean %.3f, worst %.3f, in %d cases\n",
           entry_label(last, ours).text, name, exp(logarithms / count), self->cases[0].speed,
           count);
    for (int i = 0; i < WORST_SHOWN && i < count; i++)
        printf("  %.2f  %s\n", self->cases[i].speed, self->cases[i].name.text);
}

void close_summary(summary *self, const race *last) {
    rivals distributed = peers_of(last, true);
    for (int ours = 0; ours < last->count; ours++) {
        const entry *each = &last->entries[ours];
        if (!is_wefft(each))
            continue;
        for (int other = 0; other < last->count; other++)
            if (!is_wefft(&last->entries[other]) || (other == 0 && ours > 0))
                compare(self, last, ours, (rivals)1 << other, entry_label(last, other).text);
        if (!each->maker->alone && __builtin_popcountll(distributed) > 1)
            compare(self, last, ours, distributed, "the fastest distributed peer");
    }
    free(self->cases);
    *self = (summary){0};
}
