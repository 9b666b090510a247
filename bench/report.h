/* A case's results as text and as JSON. */
#ifndef BENCH_REPORT_H
#define BENCH_REPORT_H

#include "race.h"

#include <stdio.h>

/* By entry_status. */
extern const char *const status_names[];

typedef struct {
    char text[256];
} label;

label case_label(const race *results);

/* Without the placement. */
label entry_label(const race *results, int index);

/* A comma, and a member of a JSON object. NULL is the empty text. */
void print_text_member(FILE *file, const char *key, const char *text);

void print_table(const race *results);

/* One object, on one line. */
void print_json(FILE *file, const race *results);

#endif
