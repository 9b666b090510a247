/* Where a GPU sits in its machine, and what links it to another. */
#ifndef WF_CUDA_DRIVER_LINKS_H
#define WF_CUDA_DRIVER_LINKS_H

#include "cuda/driver/libraries.h"

/* Unlike an ordinal, it names the same GPU in all of a machine's processes. */
typedef struct {
    int domain, bus, device;
} wf_pci_address;

wefft_status wf_find_pci_address(CUdevice ordinal, wf_pci_address *address);

/* Whether `other` is the same GPU, or known to be linked to it by NVLink. */
bool wf_is_closely_linked(CUdevice ordinal, wf_pci_address other);

#endif
