/* The table of wisdom's words, the values that each accepts, and their spelling in a key. */
#include "tuner/wisdom_words.h"

#include "core/error.h"
#include "core/words.h"

#include <ctype.h>
#include <string.h>
#include <strings.h>

static bool is_among(const char *value, size_t length, const char *names) {
    for (const char *name = names; *name; name += *name == '|') {
        size_t name_length = strcspn(name, "|");
        if (name_length == length && strncasecmp(name, value, length) == 0)
            return true;
        name += name_length;
    }
    return false;
}

static bool is_name(const char *value, const char *names) {
    return is_among(value, strlen(value), names);
}

static bool are_names(const char *value, const char *names) {
    size_t length = strcspn(value, ",");
    for (; value[length] && is_among(value, length, names); length = strcspn(value, ","))
        value += length + 1;
    return is_name(value, names);
}

/* Whole numbers above zero, joined by any of `joints`. */
static bool are_counts(const char *value, const char *joints) {
    for (int64_t count = 0; wf_read_count(&value, 1, INT64_MAX, &count); value++)
        if (!*value || !strchr(joints, *value))
            return !*value;
    return false;
}

/* Widths joined by x, and then names, as in 1x0,periodic,bounded,in. */
static bool is_halo(const char *value, const char *names) {
    for (int64_t width = 0; wf_read_count(&value, 0, INT64_MAX, &width); value++)
        if (*value != 'x' && *value != 'X')
            return *value == ',' && are_names(value + 1, names);
    return false;
}

static bool is_digest(const char *value, const char *names) {
    (void)names;
    return strlen(value) == 16 && strspn(value, "0123456789abcdefABCDEF") == 16;
}

static bool is_text(const char *value, const char *names) {
    (void)names;
    return *value != '\0';
}

static bool is_seconds(const char *value, const char *names) {
    (void)names;
    double seconds = 0;
    return wf_read_seconds(value, &seconds);
}

static bool read_release(const char *value, int64_t numbers[3]) {
    for (int i = 0; i < 3; i++)
        if (!wf_read_count(&value, 0, INT64_MAX, &numbers[i]) || *value++ != (i < 2 ? '.' : '\0'))
            return false;
    return true;
}

static bool is_release(const char *value, const char *names) {
    (void)names;
    int64_t numbers[3];
    return read_release(value, numbers);
}

bool wf_is_later_release(const char *release) {
    static const int64_t own[3] = {WEFFT_VERSION_MAJOR, WEFFT_VERSION_MINOR, WEFFT_VERSION_PATCH};
    int64_t numbers[3];
    if (!read_release(release, numbers))
        return false;
    int i = 0;
    while (i < 2 && numbers[i] == own[i])
        i++;
    return numbers[i] > own[i];
}

const char *const wf_wisdom_line_names[WF_WISDOM_LINES] = {"problem", "machine", "given", "choice",
                                                           "search"};

const wf_wisdom_word wf_wisdom_words[WF_WISDOM_WORDS] = {
    [WF_FACT_SHAPE] = {"shape", WF_PROBLEM_LINE, true, are_counts, "xX"},
    [WF_FACT_TYPE] = {"type", WF_PROBLEM_LINE, true, is_name, "f64|f32|c128|c64"},
    [WF_FACT_KINDS] = {"kinds", WF_PROBLEM_LINE, true, are_names,
                       "fft|rfft|none|dct1|dct2|dct3|dct4|dst1|dst2|dst3|dst4|dht"},
    [WF_FACT_POINTS] = {"points", WF_PROBLEM_LINE, false, are_counts, "xX"},
    [WF_FACT_MODES] = {"modes", WF_PROBLEM_LINE, false, are_counts, "xX"},
    [WF_FACT_BATCH] = {"batch", WF_PROBLEM_LINE, false, are_counts, ""},
    [WF_FACT_HALO] = {"halo", WF_PROBLEM_LINE, false, is_halo, "periodic|bounded|in|out"},
    [WF_FACT_IN_PLACE] = {"in_place", WF_PROBLEM_LINE, false, is_name, "true|false"},
    [WF_FACT_IN_BOXES] = {"in_boxes", WF_PROBLEM_LINE, false, is_digest, NULL},
    [WF_FACT_OUT_BOXES] = {"out_boxes", WF_PROBLEM_LINE, false, is_digest, NULL},
    [WF_FACT_PLATFORM] = {"platform", WF_MACHINE_LINE, true, is_name, "host|cuda"},
    [WF_FACT_RANKS] = {"ranks", WF_MACHINE_LINE, true, are_counts, ""},
    [WF_FACT_NODES] = {"nodes", WF_MACHINE_LINE, true, are_counts, ""},
    [WF_FACT_PLACEMENT] = {"placement", WF_MACHINE_LINE, false, is_digest, NULL},
    [WF_FACT_HARDWARE] = {"hardware", WF_MACHINE_LINE, true, is_text, NULL},
    [WF_WORD_EFFORT] = {"effort", WF_SEARCH_LINE, true, is_name, "estimate|measure|patient"},
    [WF_WORD_BOXES] = {"boxes", WF_SEARCH_LINE, true, is_name, "kept|free"},
    [WF_WORD_KERNELS] = {"kernels", WF_SEARCH_LINE, false, is_name, "timed"},
    [WF_WORD_TIME_LIMIT] = {"time_limit", WF_SEARCH_LINE, false, is_seconds, NULL},
    [WF_WORD_SECONDS] = {"seconds", WF_SEARCH_LINE, true, is_seconds, NULL},
    [WF_WORD_RELEASE] = {"release", WF_SEARCH_LINE, true, is_release, NULL},
};

/* Leaves it in small letters, and without zeros before its numbers. */
static void make_plain(char *fact) {
    char *end = fact;
    for (const char *letter = fact; *letter; letter++) {
        bool is_in_number = end > fact && isdigit((unsigned char)end[-1]);
        if (*letter != '0' || is_in_number || !isdigit((unsigned char)letter[1]))
            *end++ = (char)(*letter >= 'A' && *letter <= 'Z' ? *letter - 'A' + 'a' : *letter);
    }
    *end = '\0';
}

static void drop_if_usual(char *fact, const char *usual) {
    if (strcmp(fact, usual) == 0)
        *fact = '\0';
}

static int count_parts(const char *fact, char joint) {
    int parts = 1;
    for (; *fact; fact++)
        parts += *fact == joint;
    return parts;
}

static wefft_status check_axes(char facts[][WF_FACT_SIZE]) {
    static const wf_fact lists[] = {WF_FACT_KINDS, WF_FACT_POINTS, WF_FACT_MODES, WF_FACT_HALO};
    int axes = count_parts(facts[WF_FACT_SHAPE], 'x');
    if (axes > WEFFT_MAX_DIMS)
        return wf_fail(WEFFT_INVALID, "shape has more than %d axes", WEFFT_MAX_DIMS);
    for (size_t i = 0; i < sizeof lists / sizeof *lists; i++) {
        const char *fact = facts[lists[i]];
        if (*fact && count_parts(fact, lists[i] == WF_FACT_KINDS ? ',' : 'x') != axes)
            return wf_fail(WEFFT_INVALID, "%s=%s does not have the %d axes of the shape",
                           wf_wisdom_words[lists[i]].key, fact, axes);
    }
    return WEFFT_OK;
}

/* As in a problem, a real type halves the last fft axis, unless another is named. */
static wefft_status mark_r2c_axis(const char *type, char *kinds) {
    bool is_marked = strstr(kinds, "rfft") != NULL;
    if (*type == 'c' && is_marked)
        return wf_fail(WEFFT_INVALID, "the kind rfft needs a real type, not %s", type);
    char *last = NULL;
    for (char *found = kinds; (found = strstr(found, "fft")); found++)
        last = found;
    if (*type != 'c' && !is_marked && last) {
        memmove(last + 1, last, strlen(last) + 1);
        *last = 'r';
    }
    return WEFFT_OK;
}

wefft_status wf_respell_facts(char facts[][WF_FACT_SIZE]) {
    for (int i = 0; i < WF_FACTS; i++)
        if (wf_wisdom_words[i].accepts != is_text && wf_wisdom_words[i].accepts != is_digest)
            make_plain(facts[i]);
    WF_TRY(check_axes(facts));
    drop_if_usual(facts[WF_FACT_POINTS], facts[WF_FACT_SHAPE]);
    drop_if_usual(facts[WF_FACT_MODES], facts[WF_FACT_SHAPE]);
    drop_if_usual(facts[WF_FACT_BATCH], "1");
    drop_if_usual(facts[WF_FACT_IN_PLACE], "false");
    return mark_r2c_axis(facts[WF_FACT_TYPE], facts[WF_FACT_KINDS]);
}
