/* The stand-in for the CUDA driver's memory. Peers can map it, and the host cannot read it. */
#include "../mpi/harness.h"
#include "stand_in_driver.h"
#include "stand_ins.h"
#include "system_calls.h"

#include <cuda.h>
#include <fcntl.h>
#include <stdlib.h>
#include <string.h>
#include <sys/mman.h>
#include <unistd.h>

WRAP(memfd_create);
WRAP(ftruncate);
WRAP(open);
WRAP(mmap);
WRAP(munmap);

shared_block make_shared_block(size_t bytes) {
    shared_block block = {getpid(), real_memfd_create("stand-in", MFD_CLOEXEC), bytes};
    if (block.file < 0 || real_ftruncate(block.file, (off_t)bytes) != 0)
        abort();
    return block;
}

char *map_shared_block(shared_block block, bool is_readable) {
    int file = real_open(formatted("/proc/%d/fd/%d", block.process, block.file).characters, O_RDWR);
    if (file < 0)
        return NULL;
    void *address = real_mmap(NULL, block.bytes, is_readable ? PROT_READ | PROT_WRITE : PROT_NONE,
                              MAP_SHARED, file, 0);
    close(file);
    return address == MAP_FAILED ? NULL : address;
}

void unmap_shared_block(char *address, size_t bytes) {
    real_munmap(address, bytes);
}

/* An allocation, a peer's that is mapped, or host memory that is registered. */
typedef struct {
    void *holding; /* NULL: the entry is free */
    char *address, *for_host;
    shared_block block;
} region;

static region regions[256];

static region *region_at(const void *address) {
    for (region *each = regions; each < regions + LENGTH(regions); each++)
        if (each->holding && (uintptr_t)address - (uintptr_t)each->address < each->block.bytes)
            return each;
    return NULL;
}

static region *new_region(void) {
    region *unused = regions;
    while (unused->holding)
        if (++unused == regions + LENGTH(regions))
            abort();
    return take_handle(&unused->holding) == CUDA_SUCCESS ? unused : NULL;
}

static int drop_region(region *held) {
    void *holding = held->holding;
    *held = (region){0};
    return give_back(holding);
}

static void *map_region(region *made, shared_block block) {
    made->block = block;
    made->for_host = map_shared_block(block, true);
    made->address = map_shared_block(block, stand_in_driver.is_host_readable);
    return made->address;
}

char *reach(const void *address) {
    const region *found = region_at(address);
    return found ? found->for_host + ((const char *)address - found->address) : (char *)address;
}

bool is_peer_memory(const void *address) {
    return region_at(address)->block.process != getpid();
}

int take_device_memory(void **memory, size_t bytes) {
    region *made = stand_in_driver.is_full ? NULL : new_region();
    if (!made)
        return CUDA_ERROR_OUT_OF_MEMORY;
    *memory = map_region(made, make_shared_block(bytes));
    return CUDA_SUCCESS;
}

int give_back_device_memory(void *memory) {
    region *held = region_at(memory);
    unmap_shared_block(held->address, held->block.bytes);
    unmap_shared_block(held->for_host, held->block.bytes);
    if (!is_peer_memory(memory))
        close(held->block.file);
    return drop_region(held);
}

static int export_memory(CUipcMemHandle *handle, const void *memory) {
    memcpy(handle, &region_at(memory)->block, sizeof(shared_block));
    return CUDA_SUCCESS;
}

static int import_memory(void **memory, CUipcMemHandle handle) {
    if (stand_in_driver.refuses_ipc)
        return CUDA_ERROR_INVALID_CONTEXT;
    if (stand_in_driver.ipc_mappings_left > 0)
        stand_in_driver.refuses_ipc = --stand_in_driver.ipc_mappings_left == 0;
    shared_block block;
    memcpy(&block, &handle, sizeof block);
    region *made = new_region();
    if (!made)
        return CUDA_ERROR_OUT_OF_MEMORY;
    *memory = map_region(made, block);
    return CUDA_SUCCESS;
}

static int register_memory(char *address, size_t bytes) {
    region *made = new_region();
    if (!made)
        return CUDA_ERROR_OUT_OF_MEMORY;
    made->address = made->for_host = address;
    made->block.bytes = bytes;
    return CUDA_SUCCESS;
}

static int unregister_memory(const void *address) {
    return drop_region(region_at(address));
}

static int get_device_pointer(void **pointer, void *address) {
    *pointer = address;
    return CUDA_SUCCESS;
}

/* Any address is the start of all the current GPU's memory. */
static int describe_pointer(unsigned count, const CUpointer_attribute *names, void **values,
                            CUdeviceptr pointer) {
    for (unsigned i = 0; i < count; i++)
        if (names[i] == CU_POINTER_ATTRIBUTE_MEMORY_TYPE)
            *(unsigned *)values[i] = CU_MEMORYTYPE_DEVICE;
        else if (names[i] == CU_POINTER_ATTRIBUTE_DEVICE_ORDINAL)
            *(int *)values[i] = current_stand_in_device();
        else if (names[i] == CU_POINTER_ATTRIBUTE_RANGE_START_ADDR)
            *(CUdeviceptr *)values[i] = pointer;
        else if (names[i] == CU_POINTER_ATTRIBUTE_RANGE_SIZE)
            *(size_t *)values[i] = PTRDIFF_MAX;
    return CUDA_SUCCESS;
}

const stand_in memory_stand_ins[] = {STAND_IN(cuMemAlloc, take_device_memory),
                                     STAND_IN(cuMemFree, give_back_device_memory),
                                     STAND_IN(cuPointerGetAttributes, describe_pointer),
                                     STAND_IN(cuMemAllocHost, take_memory),
                                     STAND_IN(cuMemFreeHost, give_back),
                                     STAND_IN(cuMemHostRegister, register_memory),
                                     STAND_IN(cuMemHostUnregister, unregister_memory),
                                     STAND_IN(cuMemHostGetDevicePointer, get_device_pointer),
                                     STAND_IN(cuIpcGetMemHandle, export_memory),
                                     STAND_IN(cuIpcOpenMemHandle, import_memory),
                                     STAND_IN(cuIpcCloseMemHandle, give_back_device_memory),
                                     {0}};
