/* Makes a plan again and again, while one rank is refused one request after another. */
#ifndef TESTS_FAULTS_SHORTAGE_H
#define TESTS_FAULTS_SHORTAGE_H

#include "../mpi/trial.h"

typedef struct {
    trial wanted;
    bool hits_first_rank;   /* if not, the last */
    bool lasts;             /* all requests after the first refused one are refused too */
    bool goes_on;           /* into wefft_allocate, giving a workspace, and the first runs */
    bool is_later_plan;     /* of its communicator; if not, each attempt has a new one */
    bool cannot_run;        /* on a stand-in for the platform */
    bool has_foreign_files; /* a library opens its own at any time, so none are counted */
    int skipped;            /* requests between two that are tried, where there are thousands */
    const char *fresh;      /* a file that is removed before each attempt, or NULL */
} shortage;

/* Collective over the world. Each attempt must give all ranks one error or a right plan, and leak
 * nothing. The last meets no refusal, and must give a right plan. */
void check_shortage(shortage scene);

#endif
