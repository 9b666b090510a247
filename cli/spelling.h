/* How the parts of a problem are spelled, on the command line and in what the command prints. */
#ifndef WEFFT_CLI_SPELLING_H
#define WEFFT_CLI_SPELLING_H

#include <wefft.h>

/* The names of an enumeration's values, in its order and ended by NULL. */
extern const char *const type_names[], *const kind_names[], *const norm_names[];
extern const char *const platform_names[];

/* The readers ignore letter case and spaces. `what` names the text in an error. */
wefft_status read_name(const char *what, const char *text, const char *const *names, int *value);
wefft_status read_type(const char *text, wefft_type *type);
wefft_status read_kinds(const char *text, int *count, wefft_kind *kinds);
wefft_status read_lengths(const char *text, int *ndim, int64_t *shape);
wefft_status read_count(const char *what, const char *text, int most, int *count);

/* As read_lengths, for an array that is to be timed: no length is zero. */
wefft_status read_shape(const char *text, int *ndim, int64_t *shape);

typedef struct {
    char text[WEFFT_MAX_DIMS * 24];
} axis_list;

axis_list spell_shape(int ndim, const int64_t *shape, const char *separator);
axis_list spell_kinds(const wefft_problem *problem, const char *separator);

/* The problem's `modes` or `points` if a flag gave them, and otherwise its shape. */
const int64_t *held_lengths(const wefft_problem *problem, const int64_t *held);

#endif
