/* Asks the driver about the links between GPUs. */
#include "cuda/driver/links.h"

#include <string.h>

wefft_status wf_find_pci_address(CUdevice ordinal, wf_pci_address *address) {
    WF_TRY(WF_DRIVER(cuDeviceGetAttribute, &address->domain, CU_DEVICE_ATTRIBUTE_PCI_DOMAIN_ID,
                     ordinal));
    WF_TRY(WF_DRIVER(cuDeviceGetAttribute, &address->bus, CU_DEVICE_ATTRIBUTE_PCI_BUS_ID, ordinal));
    return WF_DRIVER(cuDeviceGetAttribute, &address->device, CU_DEVICE_ATTRIBUTE_PCI_DEVICE_ID,
                     ordinal);
}

/* False if the GPU is hidden from this process. */
static bool find_ordinal(wf_pci_address wanted, CUdevice *ordinal) {
    int count = 0;
    wf_cuda.cuDeviceGetCount(&count);
    for (int index = 0; index < count; index++) {
        wf_pci_address address = {0};
        if (wf_cuda.cuDeviceGet(ordinal, index) == CUDA_SUCCESS &&
            wf_find_pci_address(*ordinal, &address) == WEFFT_OK &&
            memcmp(&address, &wanted, sizeof address) == 0)
            return true;
    }
    return false;
}

/* The driver does not name a link, but only NVLink carries all atomic operations. */
bool wf_is_closely_linked(CUdevice ordinal, wf_pci_address other) {
    CUdevice peer = 0;
    if (!find_ordinal(other, &peer))
        return false;
    int has_atomics = 0;
    if (peer != ordinal)
        wf_cuda.cuDeviceGetP2PAttribute(
            &has_atomics, CU_DEVICE_P2P_ATTRIBUTE_NATIVE_ATOMIC_SUPPORTED, ordinal, peer);
    return peer == ordinal || has_atomics;
}
