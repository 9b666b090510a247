/* A pass's staging buffers, for the panels that cannot be stored straight into the pieces. */
#ifndef WF_HOST_PASS_STAGING_H
#define WF_HOST_PASS_STAGING_H

#include "host/pass/pass.h"

char *wf_staging_buffer(const wf_host_pass *pass, const wf_pass_job *job, int slot);
wf_view wf_staging_view(const wf_host_pass *pass, const wf_region *strip, int64_t first_line,
                        int64_t line_count);

/* Queues the job's staged panel `index` for non-temporal stores, or copies it at once. Returns the
 * bytes that it has queued. */
int64_t wf_deal_staged(const wf_host_pass *pass, const wf_pass_job *job, int64_t index,
                       const wf_array *staged, wf_worker *worker);

#endif
