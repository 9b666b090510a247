/* The GPU of a process whose program has chosen none. */
#ifndef WF_CUDA_DRIVER_GPU_CHOICE_H
#define WF_CUDA_DRIVER_GPU_CHOICE_H

#include "platform/platform.h"

/* An index below `gpus`. The first answer stands for all of the process's plans. Thread-safe. */
int wf_choose_gpu(const wf_platform_request *request, int gpus);

#endif
