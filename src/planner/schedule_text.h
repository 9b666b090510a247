/* Global plans and schedules in words, for reports of real plans and of imagined ones. */
#ifndef WF_PLANNER_SCHEDULE_TEXT_H
#define WF_PLANNER_SCHEDULE_TEXT_H

#include "planner/global_plan.h"
#include "planner/schedule.h"

/* The problem, the options and the layouts on the way. */
void wf_print_global_plan(const wf_global_plan *global, FILE *file);

/* The line before a schedule's steps. */
void wf_print_heading(const wf_schedule *schedule, const char *name, int rank, FILE *file);

/* A step's work, bytes and messages. */
void wf_print_step(const wf_schedule *schedule, int index, int ndim, FILE *file);

/* The bytes of the users' arrays, by wefft_side, and of the workspace. It leaves the line open. */
void wf_print_memory(const wf_problem *problem, const wf_view view[2], double workspace_bytes,
                     FILE *file);

/* Flushes the file, and fails if anything could not be written. */
wefft_status wf_finish_printing(FILE *file);

#endif
