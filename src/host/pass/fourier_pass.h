/* Giving a pass of the Fourier kernel the tables and the scratch that its strategy needs. */
#ifndef WF_HOST_PASS_FOURIER_PASS_H
#define WF_HOST_PASS_FOURIER_PASS_H

#include "host/pass/pass.h"

/* Fills in the rest of the pass's `fourier`, and its `tiles_bytes`. */
wefft_status wf_complete_fourier_pass(wf_host_pass *pass);

#endif
