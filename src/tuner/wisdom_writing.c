/* Writing entries as the text of a wisdom file. */
#include "tuner/wisdom_words.h"

#include "core/text.h"
#include "core/words.h"

#include <math.h>
#include <string.h>

void wf_wisdom_print_heading(FILE *file) {
    (void)fprintf(file, "wefft wisdom %d\n", WF_WISDOM_VERSION);
}

static void spell_search(const wf_wisdom_entry *entry, char values[][WF_FACT_SIZE]) {
    wf_append(values[WF_WORD_EFFORT], WF_FACT_SIZE, "%s", wf_effort_name(entry->depth.effort));
    wf_append(values[WF_WORD_BOXES], WF_FACT_SIZE, "%s", entry->key.moves_boxes ? "free" : "kept");
    if (entry->depth.times_kernels)
        wf_append(values[WF_WORD_KERNELS], WF_FACT_SIZE, "timed");
    if (isfinite(entry->depth.time_limit))
        wf_append_seconds(values[WF_WORD_TIME_LIMIT], WF_FACT_SIZE, entry->depth.time_limit);
    wf_append_seconds(values[WF_WORD_SECONDS], WF_FACT_SIZE, round(entry->seconds * 1e7) / 1e7);
    wf_append(values[WF_WORD_RELEASE], WF_FACT_SIZE, "%d.%d.%d", WEFFT_VERSION_MAJOR,
              WEFFT_VERSION_MINOR, WEFFT_VERSION_PATCH);
}

void wf_wisdom_print(const wf_wisdom_entry *entry, FILE *file) {
    char values[WF_WISDOM_WORDS][WF_FACT_SIZE] = {""};
    memcpy(values, entry->key.facts, sizeof entry->key.facts);
    spell_search(entry, values);
    const char *options[WF_WISDOM_LINES] = {
        [WF_GIVEN_LINE] = entry->key.given, [WF_CHOICE_LINE] = entry->choice};
    for (wf_wisdom_line kind = 0; kind < WF_WISDOM_LINES; kind++) {
        char words[WF_WISDOM_LINE_SIZE] = "";
        if (options[kind] && *options[kind])
            wf_append(words, sizeof words, " %s", options[kind]);
        for (int i = 0; i < WF_WISDOM_WORDS; i++)
            if (wf_wisdom_words[i].line == kind && values[i][0])
                wf_append_word(words, sizeof words, wf_wisdom_words[i].key, values[i]);
        (void)fprintf(file, "%-*s%s\n", *words ? 8 : 0, wf_wisdom_line_names[kind], words);
    }
}
