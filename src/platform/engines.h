/* A platform's engines, from the rows of core/backend_table.h. */
#ifndef WF_PLATFORM_ENGINES_H
#define WF_PLATFORM_ENGINES_H

#include "core/backend_table.h"

#include <stdio.h>

typedef struct {
    const void *table;   /* of the platform's own type; NULL if it is left out of the build */
    const char *library; /* that it needs; NULL if it does not run on the platform */
} wf_engine_entry;

/* For WF_ENGINES, to give an array of WF_ENGINE_COUNT entries. */
#define WF_ENGINE_ENTRY_ROW(id, name, entry) [WF_ENGINE_##id] = {entry},
#define WF_ENGINE_ENTRY(table, needs) WF_WITH_##needs(table)

/* Turns WF_ENGINE_AUTO into the builtin engine, and refuses one that the platform lacks. */
wefft_status wf_settle_engine(wefft_platform platform, const wf_engine_entry *engines,
                              wf_engine_id *id);

/* Prints a line of wefft_print_info for each engine of the platform. `describe` ends the line of
 * one that is in the build. If `absence` is set, it says why all are missing, and `engines` is
 * unread. */
void wf_describe_engines(wefft_platform platform, const wf_engine_entry *engines,
                         void (*describe)(const void *table, FILE *file), const char *absence,
                         FILE *file);

#endif
