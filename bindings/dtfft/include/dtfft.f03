/* For Fortran programs written for dtFFT. It may stand anywhere, so it has only directives. */
#ifndef DTFFT_F03
#define DTFFT_F03

#include "dtfft_config.h"

/* Ends the job unless the code is zero. It is dense so that it fits a line of 132 columns. */
#define DTFFT_CHECK(ierr) block;use dtfft_checks;call dtfft_check(ierr,__FILE__,__LINE__);end block

#endif
