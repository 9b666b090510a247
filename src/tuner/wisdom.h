/* Wisdom's entries, and their text. docs/tuning.md defines the format, which every later release
 * must read. Nothing here needs MPI. */
#ifndef WF_TUNER_WISDOM_H
#define WF_TUNER_WISDOM_H

#include "core/options.h"

/* What an entry says of its problem and machine. A fact that is added later must be empty for all
 * that earlier releases could plan, so that their entries still match. */
typedef enum {
    WF_FACT_SHAPE,
    WF_FACT_TYPE,
    WF_FACT_KINDS,
    WF_FACT_POINTS,
    WF_FACT_MODES,
    WF_FACT_BATCH,
    WF_FACT_HALO,
    WF_FACT_IN_PLACE,
    WF_FACT_IN_BOXES,
    WF_FACT_OUT_BOXES,
    WF_FACT_PLATFORM,
    WF_FACT_RANKS,
    WF_FACT_NODES,
    WF_FACT_PLACEMENT,
    WF_FACT_HARDWARE,
    WF_FACTS
} wf_fact;

enum { WF_FACT_SIZE = 192 };

typedef struct {
    char facts[WF_FACTS][WF_FACT_SIZE]; /* an empty one is not written */
    char given[WF_OPTIONS_TEXT_SIZE];   /* the options that the search had to keep */
    bool moves_boxes;                   /* the search was free to change the default boxes */
} wf_wisdom_key;

/* How far a search goes. */
typedef struct {
    int effort; /* a wf_effort */
    bool times_kernels;
    double time_limit; /* in an entry, infinite unless the limit cut the search short */
} wf_depth;

typedef struct {
    wf_wisdom_key key;
    char choice[WF_OPTIONS_TEXT_SIZE]; /* the tuned options that are not at their defaults */
    wf_depth depth;
    double seconds; /* of a round trip */
} wf_wisdom_entry;

/* Goes through the text of a file. */
typedef struct {
    const char *text; /* ends with a zero, after `size` bytes */
    size_t size;
    size_t offset; /* of the next line */
    int line;      /* the number of the last one read */
    bool has_heading;
    size_t entry_offset; /* of the last entry's first line */
} wf_wisdom_reader;

/* Reads the next entry that this release understands; *found is false at the end. A failure's
 * message begins with the line's number. */
wefft_status wf_wisdom_next(wf_wisdom_reader *reader, wf_wisdom_entry *entry, bool *found);

void wf_wisdom_print_heading(FILE *file);
void wf_wisdom_print(const wf_wisdom_entry *entry, FILE *file);

/* Whether `entry` has that key, and comes from a search that went as far or further. */
bool wf_wisdom_answers(const wf_wisdom_entry *entry, const wf_wisdom_key *key,
                       const wf_depth *depth);

#endif
