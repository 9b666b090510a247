/* Answers dlopen and dlsym with the stand-ins. */
#include "stand_ins.h"

#include "../mpi/harness.h"
#include "stand_in_driver.h"
#include "stand_in_nccl.h"
#include "system_calls.h"

#include "comm/team.h"

#include <cuda.h>
#include <dlfcn.h>
#include <stdlib.h>
#include <string.h>

WRAP(dlopen);
WRAP(dlsym);
WRAP(dlclose);

stand_in_state stand_ins;
int stand_in_nvrtc_cuda, stand_in_cufft_cuda;

static char current_library, old_library;

static void forget_checks(void) {
    wf_team team;
    if (!wf_comm_is_known(MPI_COMM_WORLD) || wf_team_join(MPI_COMM_WORLD, &team) != WEFFT_OK)
        return;
    for (wf_attachment_id id = 0; id < WF_ATTACHMENTS; id++) {
        wf_attachment *attachment = wf_team_attachment(&team, id);
        if (!attachment->release) {
            free(attachment->value);
            attachment->value = NULL;
        }
    }
    wf_team_leave(&team);
}

/* The stand-in's binaries must stay out of every cache. */
void use_stand_ins(const char *missing, const char *too_old) {
    bool is_last = rank_in(MPI_COMM_WORLD) == size_of(MPI_COMM_WORLD) - 1;
    setenv("WEFFT_CACHE_DIR", "none", 1);
    stand_ins = (stand_in_state){
        .are_used = true, .missing = is_last ? missing : NULL, .too_old = is_last ? too_old : NULL};
    forget_checks();
    reset_stand_in_driver();
    stand_in_nccl = (stand_in_nccl_state){0};
}

static int succeed(void) {
    stand_ins.other_calls++;
    return 0;
}

int take_memory(void **memory, size_t bytes) {
    *memory = take_resource(bytes);
    return *memory ? CUDA_SUCCESS : CUDA_ERROR_OUT_OF_MEMORY;
}

int take_handle(void **handle) {
    return take_memory(handle, 1);
}

int give_back(void *resource) {
    stand_ins.other_calls++;
    free(resource);
    return CUDA_SUCCESS;
}

const char *get_library_text(void) {
    return "out of memory";
}

/* Whether the file is not `name` of a CUDA that is missing. Notes the version of one that is there.
 */
static bool is_installed(const char *file, const char *name, int versions_behind, int *opened) {
    const char *found = strstr(file, name);
    if (!found)
        return true;
    int cuda = (int)strtol(found + strlen(name), NULL, 10) + versions_behind;
    if (stand_ins.only_cuda && cuda != stand_ins.only_cuda)
        return false;
    *opened = cuda;
    return true;
}

void *wrapped_dlopen(const char *file, int flags) {
    if (!stand_ins.are_used)
        return real_dlopen(file, flags);
    if ((stand_ins.missing && strstr(file, stand_ins.missing)) ||
        !is_installed(file, "libnvrtc.so.", 0, &stand_in_nvrtc_cuda) ||
        !is_installed(file, "libcufft.so.", 1, &stand_in_cufft_cuda))
        return real_dlopen(formatted("/dev/null/%s", file).characters, flags);
    return stand_ins.too_old && strstr(file, stand_ins.too_old) ? &old_library : &current_library;
}

/* The names to which CUDA 13's cuda.h turns calls, and which the driver of 12.0 lacks. */
static bool is_newer_than_driver(const char *name) {
    static const char *const names[] = {
        "cuCtxCreate_v4",        "cuEventElapsedTime_v2",    "cuGraphAddDependencies_v2",
        "cuGraphAddNode_v2",     "cuGraphGetEdges_v2",       "cuMemAdvise_v2",
        "cuMemPrefetchAsync_v2", "cuStreamGetCaptureInfo_v3"};
    for (int i = 0; i < LENGTH(names); i++)
        if (strcmp(name, names[i]) == 0)
            return stand_in_driver.version < 13000;
    return false;
}

/* The driver's names may end with a version, as in cuMemAlloc_v2. */
void *wrapped_dlsym(void *library, const char *name) {
    if (library != &current_library)
        return library == &old_library ? NULL : real_dlsym(library, name);
    if (is_newer_than_driver(name))
        return NULL;
    const char *version = strstr(name, "_v");
    text bare = formatted("%.*s", (int)(version ? (size_t)(version - name) : strlen(name)), name);
    static const stand_in *const tables[] = {driver_stand_ins, memory_stand_ins, stream_stand_ins,
                                             nvrtc_stand_ins,  cufft_stand_ins,  nccl_stand_ins,
                                             nvshmem_stand_ins};
    for (int i = 0; i < LENGTH(tables); i++)
        for (const stand_in *each = tables[i]; each->name; each++)
            if (strcmp(bare.characters, each->name) == 0)
                return (void *)each->function;
    return (void *)succeed;
}

int wrapped_dlclose(void *library) {
    return library == &current_library || library == &old_library ? 0 : real_dlclose(library);
}
