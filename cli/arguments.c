/* Reads the command line. One table of flags drives both the reading and the help. */
#include "arguments.h"

#include "failure.h"
#include "spelling.h"

#include <getopt.h>
#include <limits.h>
#include <string.h>

enum { DEFAULT_RUNS = 10, MOST_RUNS = 100000 };

static const struct {
    flag bit;
    const char *name, *value, *help;
} flag_table[] = {
    {FLAG_TYPE, "type", "TYPE", "of the untransformed array: f64, f32, c128 or c64"},
    {FLAG_KINDS, "kinds", "K,K,...",
     "one per axis: fft (default), rfft (halved), dct1..dct4, dst1..dst4, dht or none"},
    {FLAG_MODES, "modes", "SHAPE", "the spectrum is that of only so many points"},
    {FLAG_POINTS, "points", "SHAPE", "the untransformed array holds only the first so many points"},
    {FLAG_BATCH, "batch", "N", "transform N fields at once"},
    {FLAG_NORM, "norm", "NORM", "what is scaled: backward (default), forward, ortho or none"},
    {FLAG_PLATFORM, "platform", "NAME", "host (default) or cuda"},
    {FLAG_IN_PLACE, "in-place", NULL, "use one buffer for input and output"},
    {FLAG_OPTIONS, "options", "WORDS", "the library's key=value words; may be repeated"},
    {FLAG_WISDOM, "wisdom", "FILE", "keeps tuning's results; the same as -o wisdom=FILE"},
    {FLAG_BACKWARD, "backward", NULL, "the input is a spectrum; invert it"},
    {FLAG_SHAPE, "shape", "SHAPE",
     "the transforms' lengths: pads the input; with --backward, a real result's"},
    {FLAG_RANKS, "ranks", "N", "plan for N ranks (default: as many as are running)"},
    {FLAG_RUNS, "runs", "N", "time N round trips (default: 10)"},
    {FLAG_JSON, "json", NULL, "print one JSON object"},
};

enum { FLAG_COUNT = sizeof flag_table / sizeof *flag_table };

/* getopt_long's code for the table's first row: above every letter. */
enum { FIRST_CODE = 256 };

static wefft_status add_options(const char *words, request *asked) {
    size_t used = strlen(asked->options), room = sizeof asked->options - used;
    if ((size_t)snprintf(asked->options + used, room, "%s ", words) >= room)
        return FAIL(WEFFT_INVALID, "the options are longer than %zu bytes",
                    sizeof asked->options - 2);
    return WEFFT_OK;
}

/* Adds the word wisdom=PATH to the options, whatever letters the path has. */
static wefft_status add_wisdom(const char *path, request *asked) {
    char word[2 * PATH_MAX + 16] = "wisdom='";
    if (strlen(path) >= PATH_MAX)
        return FAIL(WEFFT_INVALID, "the wisdom's path is longer than %d bytes", PATH_MAX - 1);
    char *end = word + strlen(word);
    for (; *path; path++) {
        if (*path == '\'')
            *end++ = '\'';
        *end++ = *path;
    }
    *end = '\'';
    return add_options(word, asked);
}

static wefft_status read_flag(flag bit, const char *text, request *asked) {
    wefft_problem *problem = &asked->problem;
    wefft_status status = WEFFT_OK;
    int value = 0;
    switch (bit) {
    case FLAG_TYPE:
        return read_type(text, &problem->type);
    case FLAG_KINDS:
        return read_kinds(text, &asked->kind_count, problem->kind);
    case FLAG_MODES:
        return read_lengths(text, &asked->mode_count, problem->modes);
    case FLAG_POINTS:
        return read_lengths(text, &asked->point_count, problem->points);
    case FLAG_BATCH:
        status = read_count("--batch", text, INT_MAX, &value);
        problem->batch = value;
        return status;
    case FLAG_NORM:
        status = read_name("norm", text, norm_names, &value);
        problem->norm = (wefft_norm)value;
        return status;
    case FLAG_PLATFORM:
        status = read_name("platform", text, platform_names, &value);
        problem->platform = (wefft_platform)value;
        return status;
    case FLAG_IN_PLACE:
        problem->in_place = true;
        return status;
    case FLAG_OPTIONS:
        return add_options(text, asked);
    case FLAG_WISDOM:
        return add_wisdom(text, asked);
    case FLAG_SHAPE:
        return read_lengths(text, &problem->ndim, problem->shape);
    case FLAG_RANKS:
        return read_count("--ranks", text, INT_MAX, &asked->ranks);
    case FLAG_RUNS:
        return read_count("--runs", text, MOST_RUNS, &asked->runs);
    default:
        return status;
    }
}

/* Explains why getopt_long returned `code`, a colon or a question mark, after `word`. */
static wefft_status refuse_flag(const command *chosen, int code, const char *word) {
    if (code == ':')
        return FAIL(WEFFT_INVALID, "%s needs a value", word);
    if (optopt >= FIRST_CODE)
        return FAIL(WEFFT_INVALID, "--%s takes no value", flag_table[optopt - FIRST_CODE].name);
    const char letter[] = {'-', (char)optopt, 0};
    return FAIL(WEFFT_INVALID, "%s has no flag %s; see wefft %s --help", chosen->name,
                optopt ? letter : word, chosen->name);
}

wefft_status read_arguments(const command *chosen, int count, char **words, request *asked) {
    *asked = (request){.ranks = world_size(), .runs = DEFAULT_RUNS};
    asked->problem.options = asked->options;
    struct option taken[FLAG_COUNT + 1] = {0}, *next = taken;
    for (int row = 0; row < FLAG_COUNT; row++)
        if (chosen->flags & flag_table[row].bit)
            *next++ = (struct option){flag_table[row].name,
                                      flag_table[row].value ? required_argument : no_argument, NULL,
                                      FIRST_CODE + row};

    const char *letters = chosen->flags & FLAG_OPTIONS ? ":o:" : ":";
    for (int code; (code = getopt_long(count, words, letters, taken, NULL)) != -1;) {
        if (code == ':' || code == '?')
            return refuse_flag(chosen, code, words[optind - 1]);
        flag bit = code == 'o' ? FLAG_OPTIONS : flag_table[code - FIRST_CODE].bit;
        asked->given |= (int)bit;
        wefft_status status = read_flag(bit, optarg, asked);
        if (status)
            return status;
    }
    asked->operands = words + optind;
    if (count - optind > chosen->operand_count)
        return FAIL(WEFFT_INVALID, "unexpected '%s'; usage: wefft %s %s",
                    asked->operands[chosen->operand_count], chosen->name, chosen->operands);
    if (count - optind < chosen->operand_count)
        return FAIL(WEFFT_INVALID, "too few arguments; usage: wefft %s %s", chosen->name,
                    chosen->operands);
    return WEFFT_OK;
}

static wefft_status check_axis_count(const wefft_problem *problem, const char *demand, int count) {
    if (count == 0 || count == problem->ndim)
        return WEFFT_OK;
    return FAIL(WEFFT_INVALID, "%s per axis: %d for shape %s, not %d", demand, problem->ndim,
                spell_shape(problem->ndim, problem->shape, "x").text, count);
}

/* The library would take a zero for the whole axis. */
static wefft_status check_held(const wefft_problem *problem, const char *demand, int count,
                               const int64_t *held) {
    wefft_status status = check_axis_count(problem, demand, count);
    for (int axis = 0; axis < count && !status; axis++)
        if (held[axis] == 0 && problem->shape[axis] > 0)
            status = FAIL(WEFFT_INVALID, "%s of 1 or more for axis %d, not 0", demand, axis);
    return status;
}

wefft_status check_axis_counts(const request *asked) {
    const wefft_problem *problem = &asked->problem;
    wefft_status status = check_axis_count(problem, "--kinds needs one kind", asked->kind_count);
    if (!status)
        status = check_held(problem, "--modes needs one length", asked->mode_count, problem->modes);
    if (!status)
        status =
            check_held(problem, "--points needs one length", asked->point_count, problem->points);
    return status;
}

wefft_status read_problem_shape(request *asked) {
    wefft_status status =
        read_lengths(asked->operands[0], &asked->problem.ndim, asked->problem.shape);
    return status ? status : check_axis_counts(asked);
}

void print_flags(int flags) {
    for (int row = 0; row < FLAG_COUNT; row++) {
        if (!(flags & flag_table[row].bit))
            continue;
        int width =
            printf("  %s --%s %s", flag_table[row].bit == FLAG_OPTIONS ? "-o," : "   ",
                   flag_table[row].name, flag_table[row].value ? flag_table[row].value : "");
        printf("%*s%s\n", 24 - width, "", flag_table[row].help);
    }
}
