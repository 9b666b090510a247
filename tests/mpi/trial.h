/* Runs one problem in both directions, and checks all that the library promises of a run. */
#ifndef TESTS_TRIAL_H
#define TESTS_TRIAL_H

#include "boxes.h"
#include "buffer.h"
#include "harness.h"

/* The first two are the directions. */
typedef enum {
    RUN_FORWARD = WEFFT_FORWARD,
    RUN_BACKWARD = WEFFT_BACKWARD,
    RUN_CONVOLVE,
    RUN_MODULATE,
    RUN_CALLBACK,
    RUN_APPLY,
    RUN_KINDS
} run_kind;

extern const char *const run_names[RUN_KINDS];

typedef struct {
    wefft_problem problem;  /* the platform and further options come from the command line */
    const wefft_halo *halo; /* if given, the plan is this halo's */
    uint64_t seed;
    int ranks;
    box_style boxes[2];            /* by side */
    int cartesian[WEFFT_MAX_DIMS]; /* the communicator's grid; all zero: it has none */
    int repeats;                   /* further runs each way, with new data at new addresses */
    bool products;                 /* it also convolves, modulates and, on the host, calls back */
    int fields[2];          /* if set, it has the operator of mixing.h, from and to so many */
    wefft_side side;        /* of that */
    bool unaligned;         /* pointers are aligned to their scalar type and no more */
    bool may_lack_memory;   /* WEFFT_NO_MEMORY is a right answer too */
    bool may_not_collapse;  /* and so is the refusal of boxes that cuFFTMp cannot take */
    bool keeps_its_options; /* they win over the command line's */
} trial;

typedef struct {
    comparison results[RUN_KINDS]; /* of the first of each kind; zero on ranks that took no part */
} outcome;

/* Collective over the world's first `ranks` ranks; the others may call it too. */
outcome check_trial(const trial *wanted);

/* The same on any communicator. */
outcome check_trial_on(MPI_Comm comm, const trial *wanted);

/* The same for a plan already made from the trial's problem. */
outcome check_plan(MPI_Comm comm, wefft_plan *plan, const trial *wanted);

/* The same, but it supplies a workspace if the plan wants one, and ends the plan. Takes NULL. */
outcome check_and_destroy_plan(MPI_Comm comm, wefft_plan *plan, const trial *wanted);

/* Makes this stage of the trial the case in hand. */
void begin_trial(MPI_Comm comm, const trial *wanted, const char *stage);

/* Begins the trial, and returns a plan for its problem, or NULL after a failure. */
wefft_plan *plan_trial(MPI_Comm comm, const trial *wanted);

/* Collective. The largest workspace of any rank, over the largest array. */
double workspace_in_arrays(MPI_Comm comm, const wefft_plan *plan);

/* Whether this rank runs some step of the plan in several rounds, as under memory=low. */
bool has_rounds(const wefft_plan *plan);
void expect_rounds(const wefft_plan *plan);

/* Such as "8x6x10 f64". */
text problem_as_text(const wefft_problem *problem);

#endif
