/* FFTW as the engine for a tile's complex transforms. */
#ifndef WF_HOST_FFTW_ENGINE_H
#define WF_HOST_FFTW_ENGINE_H

#include "host/lines.h"

extern const wf_foreign_engine wf_fftw_engine;

const char *wf_fftw_version(void);

#endif
