/* The allocator of the transport "shared". */
#ifndef WF_TRANSPORT_NODE_SHARED_H
#define WF_TRANSPORT_NODE_SHARED_H

#include "transport/allocation.h"

/* Memory that all ranks of a node have mapped. */
extern const wf_allocator wf_shared_allocator;

#endif
