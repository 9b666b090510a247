/* What the host tells the planner. */
#ifndef WF_HOST_TRAITS_H
#define WF_HOST_TRAITS_H

#include "core/backend_table.h"
#include "planner/traits.h"

wf_traits wf_host_traits(wf_engine_id engine, int threads);

#endif
