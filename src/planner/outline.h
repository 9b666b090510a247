/* An outline: all about a plan that is the same on every rank and needs no platform. */
#ifndef WF_PLANNER_OUTLINE_H
#define WF_PLANNER_OUTLINE_H

#include "core/options.h"
#include "planner/itinerary.h"

/* The arrays of two entries are indexed by wefft_side. */
typedef struct {
    wf_problem problem;
    wf_options options;
    wf_layout layout[2];
    wf_axis_order order[2]; /* of the users' arrays in memory; a hint, where ranks differ */
    wf_itinerary itinerary;
} wf_outline;

/* Users' boxes on one side. */
typedef struct {
    const wf_region *regions; /* every rank's, tiling the array; NULL: the library chooses */
    wf_axis_order order;
} wf_given_boxes;

/* Checks the problem and parses its options, with those of the environment. */
wefft_status wf_outline_begin(const wefft_problem *problem, wf_outline *outline);

/* Chooses the missing layouts and the itinerary. The outline borrows the regions. */
wefft_status wf_outline_complete(wf_outline *outline, int ranks, const wf_given_boxes given[2]);

/* A rank's default box. */
wf_view wf_outline_view(const wf_outline *outline, wefft_side side, int rank);

#endif
