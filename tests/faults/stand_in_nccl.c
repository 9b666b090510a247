/* The stand-in for NCCL. */
#include "stand_in_driver.h"
#include "stand_ins.h"

const stand_in nccl_stand_ins[] = {STAND_IN(ncclGetErrorString, get_library_text),
                                   STAND_IN(ncclGetLastError, get_library_text),
                                   STAND_IN(ncclMemAlloc, take_device_memory),
                                   STAND_IN(ncclMemFree, give_back),
                                   {0}};
