/* The option grid, whose directions are reversed as the axes are. */
#include "shim.h"

#include <string.h>
#include <strings.h>

static const char digits[] = "0123456789";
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
