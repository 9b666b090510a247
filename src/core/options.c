/* The table of options, which drives parsing, formatting and the manual's page. */
#include "core/options.h"

#include "core/error.h"
#include "core/text.h"
#include "core/words.h"

#include <math.h>
#include <stdlib.h>
#include <string.h>
#include <strings.h>

enum { LONGEST_TEXT = 16383, LIST_SIZE = 448 };

typedef struct option option;

/* One way to spell values. Without `format`, they are never written. */
typedef struct {
    bool (*parse)(const option *row, const char *text, void *value);
    void (*format)(const option *row, const void *value, char text[LIST_SIZE]);
    void (*list_values)(const option *row, char text[LIST_SIZE]);
} spelling;

struct option {
    const char *key;
    const spelling *spelling;
    size_t offset;
    wf_option_role role;
    const char *initial;
    const char *meaning;
    const char *const *names; /* of a choice; ends with NULL */
    int least, most;          /* of a count */
    bool has_auto;
    bool program_only; /* it changes boxes, buffers or accuracy */
};

static const char *const switch_names[] = {"off", "on", NULL};
static const char *const auto_switch_names[] = {"auto", "on", "off", NULL};
static const char *const effort_names[] = {"estimate", "measure", "patient", NULL};
static const char *const reordering_names[] = {"auto", "send", "receive", NULL};
static const char *const strategy_names[] = {"auto", "cached", "prefetched", "streamed", NULL};
static const char *const memory_names[] = {"normal", "low", NULL};
static const char *const buffers_names[] = {"any", "library", NULL};
static const char *const wire_names[] = {"exact", "f32", NULL};
static const char *const products_names[] = {"later", "now", NULL};
static const char *const workspace_names[] = {"own", "given", NULL};

#define NAME(id, name, ...) name,
static const char *const engine_names[] = {"auto", WF_ENGINES(NAME, , ) NULL};
static const char *const transport_names[] = {WF_TRANSPORTS(NAME, , ) "mpi", NULL};

const char *wf_effort_name(wf_effort effort) {
    return effort_names[effort];
}

const char *wf_strategy_name(wf_sweep_strategy strategy) {
    return strategy_names[strategy];
}

const char *wf_transport_name(wf_transport_id transport) {
    return transport_names[transport];
}

wf_engine_list wf_list_engines(wefft_platform platform, const char *separator) {
    wf_engine_list list = {""};
    for (int id = 0; id < WF_ENGINE_COUNT; id++)
        if (wf_engine_row(id)->needs[platform])
            wf_append(list.text, sizeof list.text, "%s%s", *list.text ? separator : "",
                      engine_names[id]);
    return list;
}

static int find_name(const char *const *names, const char *text, size_t length) {
    for (int i = 0; names[i]; i++)
        if (strlen(names[i]) == length && strncasecmp(names[i], text, length) == 0)
            return i;
    return -1;
}

static bool read_number(const char **text, int least, int most, int *value) {
    int64_t number = 0;
    bool is_read = wf_read_count(text, least, most, &number);
    *value = (int)number;
    return is_read;
}

static bool parse_choice(const option *row, const char *text, void *value) {
    *(int *)value = find_name(row->names, text, strlen(text));
    return *(int *)value >= 0;
}

static void format_choice(const option *row, const void *value, char text[LIST_SIZE]) {
    wf_append(text, LIST_SIZE, "%s", row->names[*(const int *)value]);
}

static void list_choices(const option *row, char text[LIST_SIZE]) {
    for (int i = 0; row->names[i]; i++)
        wf_append(text, LIST_SIZE, "%s%s", i ? ", " : "", row->names[i]);
}

static bool parse_count(const option *row, const char *text, void *value) {
    *(int *)value = 0;
    if (row->has_auto && strcasecmp(text, "auto") == 0)
        return true;
    return read_number(&text, row->least, row->most, value) && !*text;
}

static void format_count(const option *row, const void *value, char text[LIST_SIZE]) {
    if (*(const int *)value || !row->has_auto)
        wf_append(text, LIST_SIZE, "%d", *(const int *)value);
    else
        wf_append(text, LIST_SIZE, "auto");
}

static void list_counts(const option *row, char text[LIST_SIZE]) {
    wf_append(text, LIST_SIZE, "%s%d to %d", row->has_auto ? "auto, " : "", row->least, row->most);
}

static bool parse_grid(const option *row, const char *text, void *value) {
    (void)row;
    wf_process_grid *grid = value;
    *grid = (wf_process_grid){0};
    if (strcasecmp(text, "auto") == 0)
        return true;
    while (grid->length < WEFFT_MAX_DIMS &&
           read_number(&text, 1, INT_MAX, &grid->parts[grid->length++])) {
        if (*text != 'x' && *text != 'X')
            return !*text;
        text++;
    }
    return false;
}

static void format_grid(const option *row, const void *value, char text[LIST_SIZE]) {
    (void)row;
    const wf_process_grid *grid = value;
    wf_append(text, LIST_SIZE, "%s", grid->length ? "" : "auto");
    for (int i = 0; i < grid->length; i++)
        wf_append(text, LIST_SIZE, "%s%d", i ? "x" : "", grid->parts[i]);
}

static void list_grids(const option *row, char text[LIST_SIZE]) {
    (void)row;
    wf_append(text, LIST_SIZE, "auto, or rank counts joined by x, as in 4x2");
}

static bool parse_launch_shape(const option *row, const char *text, void *value) {
    wf_process_grid numbers;
    bool is_read = parse_grid(row, text, &numbers);
    *(wf_launch_shape *)value =
        (wf_launch_shape){numbers.parts[0], numbers.parts[1], numbers.parts[2]};
    return is_read && (numbers.length == 0 || numbers.length == 3);
}

static void format_launch_shape(const option *row, const void *value, char text[LIST_SIZE]) {
    const wf_launch_shape *shape = value;
    wf_process_grid numbers = {shape->threads ? 3 : 0,
                               {shape->width, shape->height, shape->threads}};
    format_grid(row, &numbers, text);
}

static void list_launch_shapes(const option *row, char text[LIST_SIZE]) {
    (void)row;
    wf_append(text, LIST_SIZE, "auto, or width, height and threads joined by x, as in 32x32x256");
}

static int mpi_transports(void) {
    int set = 0;
    for (int id = 0; id < WF_TRANSPORT_COUNT; id++)
        set |= wf_transport_row(id)->is_mpi << id;
    return set;
}

static bool parse_transports(const option *row, const char *text, void *value) {
    wf_transport_set *set = value;
    *set = (wf_transport_set){0};
    do {
        text += *text == '+';
        bool removes = *text == '-';
        text += removes;
        size_t length = strcspn(text, "+-");
        int found = find_name(row->names, text, length);
        if (found >= 0)
            *(removes ? &set->removed : &set->named) |=
                found == WF_TRANSPORT_COUNT ? mpi_transports() : 1 << found;
        else if (removes || length != 4 || strncasecmp(text, "auto", length) != 0)
            return false;
        text += length;
    } while (*text);
    return true;
}

static void format_transports(const option *row, const void *value, char text[LIST_SIZE]) {
    const wf_transport_set *set = value;
    wf_append(text, LIST_SIZE, "%s", set->named ? "" : "auto");
    for (int i = 0; i < WF_TRANSPORT_COUNT; i++)
        if (set->named >> i & 1)
            wf_append(text, LIST_SIZE, "%s%s", *text ? "+" : "", row->names[i]);
    for (int i = 0; i < WF_TRANSPORT_COUNT; i++)
        if (set->removed >> i & 1)
            wf_append(text, LIST_SIZE, "-%s", row->names[i]);
}

static void list_transports(const option *row, char text[LIST_SIZE]) {
    wf_append(text, LIST_SIZE, "auto, or any of ");
    list_choices(row, text);
    wf_append(text, LIST_SIZE, " joined by +; -name removes one");
}

static bool parse_seconds(const option *row, const char *text, void *value) {
    (void)row;
    *(double *)value = INFINITY;
    return strcasecmp(text, "none") == 0 || wf_read_seconds(text, value);
}

static void format_seconds(const option *row, const void *value, char text[LIST_SIZE]) {
    (void)row;
    if (isinf(*(const double *)value))
        wf_append(text, LIST_SIZE, "none");
    else
        wf_append_seconds(text, LIST_SIZE, *(const double *)value);
}

static void list_seconds(const option *row, char text[LIST_SIZE]) {
    (void)row;
    wf_append(text, LIST_SIZE, "none, or seconds, as in 2.5");
}

/* No shell sees a tilde that stands inside the options. */
static bool parse_path(const option *row, const char *text, void *value) {
    (void)row;
    memset(value, 0, PATH_MAX);
    if (strcasecmp(text, "none") == 0 || strcasecmp(text, "off") == 0)
        return true;
    const char *home = strncmp(text, "~/", 2) == 0 ? getenv("HOME") : NULL;
    return *text && snprintf(value, PATH_MAX, "%s%s", home ? home : "", text + !!home) < PATH_MAX;
}

static void list_paths(const option *row, char text[LIST_SIZE]) {
    (void)row;
    wf_append(text, LIST_SIZE,
              "none, or a path of up to %d bytes, in quotes if it has spaces or commas",
              PATH_MAX - 1);
}

static const spelling seconds = {parse_seconds, format_seconds, list_seconds};
static const spelling path = {parse_path, NULL, list_paths};
static const spelling choice = {parse_choice, format_choice, list_choices};
static const spelling count = {parse_count, format_count, list_counts};
static const spelling grid = {parse_grid, format_grid, list_grids};
static const spelling launch_shape = {parse_launch_shape, format_launch_shape, list_launch_shapes};
static const spelling transports = {parse_transports, format_transports, list_transports};

static const option table[] = {
    {"effort", &choice, offsetof(wf_options, tuning.effort), WF_INCIDENTAL, "estimate",
     "With estimate, planning times nothing. With measure, it times the process grids. With "
     "patient, it also times transports, chunks, datatypes, engines and kernels.",
     .names = effort_names},
    {"grid", &grid, offsetof(wf_options, grid), WF_TUNED, "auto",
     "The process grid of the default boxes.", .program_only = true},
    {"slab", &choice, offsetof(wf_options, slab), WF_TUNED, "on",
     "Whether the default boxes may be slabs, and two axes may be transformed in one trip through "
     "memory.",
     .names = switch_names, .program_only = true},
    {"transport", &transports, offsetof(wf_options, transport), WF_TUNED, "auto",
     "The ways of moving data between ranks that the plan may use.", .names = transport_names},
    {"chunks", &count, offsetof(wf_options, chunks), WF_TUNED, "auto",
     "The parts into which a step that sends messages is cut, so that one travels while the next "
     "is computed. Under `memory=low`, the number of rounds.",
     .least = 1, .most = 4096, .has_auto = true},
    {"datatype_forward", &choice, offsetof(wf_options, reordering[WEFFT_FORWARD]), WF_TUNED, "auto",
     "Under `transport=datatype`, whether the sender's or the receiver's MPI datatype reorders the "
     "axes in a forward run.",
     .names = reordering_names},
    {"datatype_backward", &choice, offsetof(wf_options, reordering[WEFFT_BACKWARD]), WF_TUNED,
     "auto", "The same for a backward run.", .names = reordering_names},
    {"launch_shape", &launch_shape, offsetof(wf_options, launch_shape), WF_TUNED, "auto",
     "The tile that one block of a GPU's copy kernel moves, and the block's threads.",
     .program_only = false},
    {"strategy", &choice, offsetof(wf_options, strategy), WF_TUNED, "auto",
     "How the host meets its arrays: as if its caches held them, with prefetching, or also with "
     "stores past the caches. With auto, each step goes by its size.",
     .names = strategy_names},
    {"engine", &choice, offsetof(wf_options, engine), WF_TUNED, "auto",
     "The code that computes the 1-D transforms.", .names = engine_names},
    {"threads", &count, offsetof(wf_options, threads), WF_CONDITION, "1",
     "Threads per rank on the host. With auto, a rank takes its share of the cores.", .least = 1,
     .most = 1024, .has_auto = true},
    {"memory", &choice, offsetof(wf_options, saves_memory), WF_CONDITION, "normal",
     "With low, the plan gives up some speed for a small workspace.", .names = memory_names},
    {"buffers", &choice, offsetof(wf_options, has_library_buffers), WF_CONDITION, "any",
     "With library, you promise that all arrays come from `wefft_allocate`, so other ranks can use "
     "them directly.",
     .names = buffers_names, .program_only = true},
    {"workspace", &choice, offsetof(wf_options, has_given_workspace), WF_CONDITION, "own",
     "With given, the plan allocates no workspace. You supply one, or share another plan's.",
     .names = workspace_names, .program_only = true},
    {"wire", &choice, offsetof(wf_options, has_single_wire), WF_CONDITION, "exact",
     "With f32, a transform in double precision exchanges its data in single precision.",
     .names = wire_names, .program_only = true},
    {"products", &choice, offsetof(wf_options, prepares_products), WF_CONDITION, "later",
     "With later, `wefft_convolve` and `wefft_modulate` are prepared at their first call. With "
     "now, they are prepared with the plan, so the workspace's size includes them.",
     .names = products_names, .program_only = true},
    {"cache_size", &count, offsetof(wf_options, cache_size), WF_CONDITION, "auto",
     "The bytes of cache that a host thread has to itself, or that a GPU has. The default is the "
     "size of the second-level cache.",
     .least = 64, .most = INT_MAX, .has_auto = true},
    {"message_limit", &count, offsetof(wf_options, message_limit), WF_CONDITION, "1073741824",
     "The largest message, in bytes. Larger blocks travel as several.", .least = 16,
     .most = INT_MAX},
    {"node_size", &count, offsetof(wf_options, node_size), WF_CONDITION, "auto",
     "Treat every N ranks as a node, to try several nodes on one machine.", .least = 1,
     .most = INT_MAX, .has_auto = true},
    {"combine", &choice, offsetof(wf_options, combine), WF_CONDITION, "auto",
     "Whether a node's ranks combine their blocks into one message for each other node.",
     .names = auto_switch_names},
    {"core_rate", &count, offsetof(wf_options, core_rate), WF_CONDITION, "2500",
     "For the cost model: the MB/s at which each rank of a full node copies its array.", .least = 1,
     .most = INT_MAX},
    {"link_rate", &count, offsetof(wf_options, link_rate), WF_CONDITION, "25000",
     "For the cost model: the MB/s that a node can send.", .least = 1, .most = INT_MAX},
    {"message_time", &count, offsetof(wf_options, message_time), WF_CONDITION, "2000",
     "For the cost model: the nanoseconds that a rank spends to send and receive one message.",
     .least = 0, .most = INT_MAX},
    {"warmup", &count, offsetof(wf_options, tuning.warmup), WF_INCIDENTAL, "2",
     "The untimed round trips of each candidate in tuning.", .least = 0, .most = WF_MOST_REPEATS},
    {"repeats", &count, offsetof(wf_options, tuning.repeats), WF_INCIDENTAL, "5",
     "The timings of each candidate in tuning. Their median counts.", .least = 1,
     .most = WF_MOST_REPEATS},
    {"time_limit", &seconds, offsetof(wf_options, tuning.time_limit), WF_INCIDENTAL, "none",
     "Tuning stops after this many seconds, and takes the best candidate so far.",
     .program_only = false},
    {"tune_kernels", &choice, offsetof(wf_options, tuning.tune_kernels), WF_INCIDENTAL, "auto",
     "Whether tuning times the GPU's launch shapes. With auto, only `effort=patient` does.",
     .names = auto_switch_names},
    {"kernel_candidates", &count, offsetof(wf_options, tuning.kernel_candidates), WF_INCIDENTAL,
     "5", "How many of the most promising launch shapes are timed.", .least = 1,
     .most = WF_MOST_KERNEL_CANDIDATES},
    {"wisdom", &path, offsetof(wf_options, tuning.wisdom), WF_INCIDENTAL, "none",
     "The file from which tuning's results are read, and to which new ones are added.",
     .program_only = false},
    {"log", &choice, offsetof(wf_options, log), WF_INCIDENTAL, "off",
     "Say what was tried and chosen, on rank 0's standard error.", .names = switch_names},
};

enum { OPTION_COUNT = sizeof table / sizeof *table };

static wefft_status unknown_key(const char *key) {
    char keys[LIST_SIZE] = "";
    for (int i = 0; i < OPTION_COUNT; i++)
        wf_append(keys, sizeof keys, "%s%s", i ? ", " : "", table[i].key);
    return wf_fail(WEFFT_INVALID, "unknown option \"%.80s\"; the options are %s", key, keys);
}

static wefft_status set_option(const char *key, const char *value, bool from_program,
                               wf_options *options) {
    const option *row = table;
    while (row < table + OPTION_COUNT && strcasecmp(row->key, key) != 0)
        row++;
    if (row == table + OPTION_COUNT)
        return unknown_key(key);
    if (row->program_only && !from_program)
        return wf_fail(WEFFT_INVALID,
                       "option %s changes the boxes, the buffers or the accuracy, so only the "
                       "program may set it",
                       row->key);
    if (row->spelling->parse(row, value, (char *)options + row->offset))
        return WEFFT_OK;
    char values[LIST_SIZE] = "";
    row->spelling->list_values(row, values);
    if (!*value)
        return wf_fail(WEFFT_INVALID, "option %s has no value; write %s=VALUE, where it takes %s",
                       row->key, row->key, values);
    return wf_fail(WEFFT_INVALID, "option %s cannot be \"%.80s\"; it takes %s", row->key, value,
                   values);
}

static bool is_ascii(const char *text) {
    while (*text && (unsigned char)*text < 128)
        text++;
    return !*text;
}

/* The cause of a word's refusal, where that is easily overlooked; or NULL. */
static const char *likely_cause(wf_word word, const char *previous_key) {
    if (!*word.value && strcasecmp(previous_key, "wisdom") == 0)
        return "if it belongs to the wisdom's path, put that in quotes";
    if (!is_ascii(word.key) || (!is_ascii(word.value) && strcasecmp(word.key, "wisdom") != 0))
        return "the word holds a character that is not ASCII, such as a non-breaking space";
    if (!*word.value && strcasecmp(previous_key, "transport") == 0)
        return "to name several transports, join them with +";
    return NULL;
}

static wefft_status set_options(char *words, bool from_program, wf_options *options) {
    for (const char *previous = "";;) {
        wf_word word;
        WF_TRY(wf_next_word(&words, " \t\r\n\v\f,", &word));
        if (!word.key)
            return WEFFT_OK;
        wefft_status status = set_option(word.key, word.value, from_program, options);
        const char *cause = status == WEFFT_OK ? NULL : likely_cause(word, previous);
        if (cause)
            return wf_fail(status, "%s (%s)", wefft_error_message(), cause);
        WF_TRY(status);
        previous = word.key;
    }
}

static wefft_status parse_words(const char *text, bool from_program, wf_options *options) {
    if (!text)
        return WEFFT_OK;
    if (strnlen(text, LONGEST_TEXT + 1) > LONGEST_TEXT)
        return wf_fail(WEFFT_INVALID, "the options are longer than %d bytes", LONGEST_TEXT);
    char *words = strdup(text);
    wefft_status status =
        words ? set_options(words, from_program, options) : wf_out_of_memory("the options");
    free(words);
    return status;
}

wefft_status wf_options_apply(const char *words, wf_options *options) {
    return parse_words(words, true, options);
}

wefft_status wf_options_parse(const char *program, const char *environment, wf_options *options) {
    *options = (wf_options){0};
    for (const option *row = table; row < table + OPTION_COUNT; row++)
        row->spelling->parse(row, row->initial, (char *)options + row->offset);
    WF_TRY(parse_words(program, true, options));
    options->tuning.program_effort = options->tuning.effort;
    wefft_status status = parse_words(environment, false, options);
    if (status != WEFFT_OK)
        return wf_fail(status, "in WEFFT_OPTIONS: %s", wefft_error_message());
    return WEFFT_OK;
}

static void format_some(const wf_options *options, int roles, bool with_defaults,
                        char text[WF_OPTIONS_TEXT_SIZE]) {
    text[0] = '\0';
    for (const option *row = table; row < table + OPTION_COUNT; row++) {
        if (!(roles & (int)row->role) || !row->spelling->format)
            continue;
        char value[LIST_SIZE] = "";
        row->spelling->format(row, (const char *)options + row->offset, value);
        if (with_defaults || strcmp(value, row->initial) != 0)
            wf_append(text, WF_OPTIONS_TEXT_SIZE, "%s%s=%s", *text ? " " : "", row->key, value);
    }
}

void wf_options_format(const wf_options *options, char text[WF_OPTIONS_TEXT_SIZE]) {
    format_some(options, ~0, true, text);
}

void wf_options_format_changes(const wf_options *options, int roles,
                               char text[WF_OPTIONS_TEXT_SIZE]) {
    format_some(options, roles, false, text);
}

void wefft_print_options(FILE *file) {
    if (!file)
        return;
    (void)fputs("| Key | Default | Values | Meaning |\n|---|---|---|---|\n", file);
    for (const option *row = table; row < table + OPTION_COUNT; row++) {
        char values[LIST_SIZE] = "";
        row->spelling->list_values(row, values);
        (void)fprintf(file, "| `%s` | %s | %s | %s%s |\n", row->key, row->initial, values,
                      row->meaning, row->program_only ? " Not in `WEFFT_OPTIONS`." : "");
    }
}
