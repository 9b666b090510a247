/* The option grid, and reports, in Fortran's order of axes, and with its bounds. */
#include "shim.h"

#include <ctype.h>
#include <stdlib.h>
#include <string.h>
#include <strings.h>

static const char digits[] = "0123456789";
static const char letters[] = "abcdefghijklmnopqrstuvwxyz0123456789";
static const char separators[] = " \t\r\n\v\f,";

/* Of the items, made of `alphabet` and joined by one of `joints`, that `text` begins with. */
static size_t list_length(const char *text, const char *alphabet, const char *joints) {
    size_t length = strspn(text, alphabet);
    while (length > 0 && strspn(text + length, joints) == 1 && strspn(text + length + 1, alphabet))
        length += 1 + strspn(text + length + 1, alphabet);
    return length;
}

static void mirror(char *text, size_t length) {
    for (size_t i = 0; i < length / 2; i++) {
        char first = text[i];
        text[i] = text[length - 1 - i];
        text[length - 1 - i] = first;
    }
}

static void reverse_list(char *list, size_t length, const char *joints) {
    mirror(list, length);
    for (size_t item = 0, i = 0; i <= length; i++)
        if (i == length || strchr(joints, list[i])) {
            mirror(list + item, i - item);
            item = i + 1;
        }
}

/* Moves *text past the value that it begins with, and gives that value without its quotes. */
static char *skip_value(char **text, size_t *length) {
    char *value = *text;
    char quote[2] = {*value, '\0'};
    if (*value != '"' && *value != '\'') {
        *length = strcspn(value, separators);
        *text += *length;
        return value;
    }
    while (**text == *quote) { /* a quote that is written twice opens again */
        *text += 1 + strcspn(*text + 1, quote);
        *text += **text != '\0';
    }
    *length = strcspn(value + 1, quote);
    return value + 1;
}

const char *wefft_f_reverse_grids(char *options) {
    const char *last = NULL;
    for (char *text = options; *(text += strspn(text, separators));) {
        const char *key = text;
        text += strcspn(text, "= \t\r\n\v\f,");
        bool is_grid = text - key == 4 && strncasecmp(key, "grid", 4) == 0;
        text += strspn(text, " \t");
        if (*text != '=')
            continue;
        text += 1 + strspn(text + 1, " \t");
        size_t length = 0;
        char *value = skip_value(&text, &length);
        if (is_grid && list_length(value, digits, "xX") == length)
            reverse_list(value, length, "xX");
        last = is_grid ? value : last;
    }
    return last;
}

/* Both move *text past what they find. */
static bool take(char **text, const char *word) {
    bool is_there = strncmp(*text, word, strlen(word)) == 0;
    *text += is_there ? strlen(word) : 0;
    return is_there;
}

static bool take_number(char **text, long long *number) {
    if (!isdigit((unsigned char)(*text)[**text == '-']))
        return false;
    *number = strtoll(*text, text, 10);
    return true;
}

/* Each of these prints a phrase that `text` begins with in Fortran's terms, and returns its end;
 * NULL if there is no such phrase. */
static char *put_axis(FILE *file, char *text, int ndim) {
    static const char *const forms[][3] = {{"axis ", "axis ", ""},      {"shape[", "shape(", ")"},
                                           {"kind[", "kinds(", ")"},    {"modes[", "modes(", ")"},
                                           {"points[", "points(", ")"}, {"width[", "halo(", ")"}};
    for (size_t i = 0; i < sizeof forms / sizeof *forms; i++) {
        char *end = text;
        long long axis = 0;
        if (take(&end, forms[i][0]) && take_number(&end, &axis) && axis >= 0) {
            (void)fprintf(file, "%s%lld%s", forms[i][1], ndim - axis, forms[i][2]);
            return end + (*end == ']');
        }
    }
    return NULL;
}

static char *put_box(FILE *file, char *text) {
    long long start[WEFFT_MAX_DIMS], end[WEFFT_MAX_DIMS];
    int axes = 0;
    for (; axes < WEFFT_MAX_DIMS && take(&text, axes ? "x[" : "["); axes++)
        if (!take_number(&text, &start[axes]) || !take(&text, ",") ||
            !take_number(&text, &end[axes]) || !take(&text, ")"))
            return NULL;
    for (int d = axes - 1; d >= 0; d--)
        (void)fprintf(file, "%s%lld:%lld%s", d == axes - 1 ? "(" : "", start[d] + 1, end[d],
                      d ? ", " : ")");
    return axes ? text : NULL;
}

/* A shape, a grid, the kinds, or a halo such as "1x2,periodic,bounded,in". */
static void reverse_lists(char *text) {
    if (take(&text, "kinds ")) {
        reverse_list(text, list_length(text, letters, ","), ",");
        return;
    }
    take(&text, "grid=");
    size_t length = list_length(text, digits, "x");
    if (isalpha((unsigned char)text[length]))
        return;
    reverse_list(text, length, "x");
    char *ends = text + length;
    if (take(&ends, ",periodic") || take(&ends, ",bounded")) {
        ends = text + length + 1;
        const char *side = memrchr(ends, ',', list_length(ends, letters, ","));
        reverse_list(ends, side ? (size_t)(side - ends) : 0, ",");
    }
}

static char *reword(const char *text, int ndim) {
    char *result = NULL;
    size_t size = 0;
    char *copy = strdup(text);
    FILE *file = copy ? open_memstream(&result, &size) : NULL;
    for (char *next = copy; file && *next;) {
        char *end = NULL;
        if (next == copy || next[-1] == ' ' || next[-1] == '(') {
            reverse_lists(next);
            end = put_axis(file, next, ndim);
            end = end ? end : put_box(file, next);
        }
        if (!end)
            (void)fputc(*next, file);
        next = end ? end : next + 1;
    }
    if (file)
        (void)fclose(file);
    free(copy);
    return result;
}

wefft_status wefft_f_report(const wefft_f_plan *plan, char **text) {
    char *report = NULL;
    size_t size = 0;
    FILE *file = open_memstream(&report, &size);
    wefft_status status = wefft_plan_report(plan->handle, file);
    if (file)
        (void)fclose(file);
    *text = status == WEFFT_OK && report ? reword(report, plan->ndim) : NULL;
    free(report);
    return status;
}
