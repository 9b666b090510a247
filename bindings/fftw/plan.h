/* The plans that the layer gives to a program in place of FFTW's. */
#ifndef WEFFT_FFTW_PLAN_H
#define WEFFT_FFTW_PLAN_H

#include "request.h"

typedef struct served_plan served_plan;

/* Collective. NULL if FFTW would refuse, or if Wefft fails; rank 0 then prints why. */
served_plan *plan_create(const request *wanted);

/* Whether a program's handle is one of these plans, and not NULL or FFTW's. */
bool is_served(const void *handle);

/* Collective. A failed run ends the job. */
void plan_run(const served_plan *plan, void *in, void *out);
void plan_run_as_planned(const served_plan *plan);

/* It waits for no other rank. */
void plan_destroy(served_plan *plan);

/* This rank's share, by the usual estimate of 5 N log2 N for N complex points. */
double plan_operations(const served_plan *plan);

/* The plan owns the text. */
const char *plan_description(const served_plan *plan);

/* Prints the cause and ends the job, as FFTW's calls have no way to report one. */
_Noreturn void end_job(const char *subject, const char *cause);

#endif
