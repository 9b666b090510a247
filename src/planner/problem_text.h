/* Problems in words. */
#ifndef WF_PLANNER_PROBLEM_TEXT_H
#define WF_PLANNER_PROBLEM_TEXT_H

#include "core/options.h"
#include "planner/problem.h"

const char *wf_kind_name(wefft_kind kind);
const char *wf_type_name(wefft_type type);
const char *wf_platform_name(wefft_platform platform);

/* Wisdom files hold these texts. From the points on, nothing is appended for the default. */
void wf_append_shape(char *text, size_t size, const wf_problem *problem);
void wf_append_kinds(char *text, size_t size, const wf_problem *problem);
void wf_append_points(char *text, size_t size, const wf_problem *problem);
void wf_append_modes(char *text, size_t size, const wf_problem *problem);
void wf_append_batch(char *text, size_t size, const wf_problem *problem);
void wf_append_halo(char *text, size_t size, const wf_problem *problem);

/* Writes the problem as "name value" fields, separated by semicolons, in this thread's notation.
 * Two problems are the same if their texts are. */
enum { WF_PROBLEM_TEXT_SIZE = 1024 };
void wf_problem_format(const wf_problem *problem, char text[WF_PROBLEM_TEXT_SIZE]);

/* As wf_options_format, but in this thread's notation, and so only for people to read. */
void wf_describe_options(const wf_options *options, char text[WF_OPTIONS_TEXT_SIZE]);

#endif
