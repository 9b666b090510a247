/* Asks MPI whether it is CUDA-aware. Each library has its own way, and its headers are no proof. */
#include "transport/gpu/mpi_awareness.h"

#include "comm/team.h"
#include "core/error.h"

#include <dlfcn.h>
#include <string.h>

/* The head of an Open MPI component: versions, and the names of its project, its type and itself.
 */
typedef struct {
    int interface_version[3];
    char project[16];
    int project_version[3];
    char type[32];
    int type_version[3];
    char name[64];
} component;

enum { MPICH_CUDA = 0 }; /* MPIX_GPU_SUPPORT_CUDA */

// NOLINTBEGIN(readability-identifier-naming,readability-redundant-declaration)
extern __attribute__((weak)) int MPIX_GPU_query_support(int gpu_type, int *is_supported);
extern __attribute__((weak)) int MPIX_Query_cuda_support(void);
// NOLINTEND(readability-identifier-naming,readability-redundant-declaration)

/* MPICH has both queries, but in 3.4 the second one fails an assertion. */
static bool says_yes(void) {
    int is_supported = 0;
    if (MPIX_GPU_query_support)
        return MPIX_GPU_query_support(MPICH_CUDA, &is_supported) == MPI_SUCCESS && is_supported;
    return MPIX_Query_cuda_support && MPIX_Query_cuda_support();
}

static bool is_loaded(const char *file) {
    void *library = dlopen(file, RTLD_LAZY | RTLD_NOLOAD);
    if (library)
        dlclose(library);
    return library;
}

static bool is_open_mpi_4(void) {
    static const char start[] = "Open MPI v4.";
    char version[MPI_MAX_LIBRARY_VERSION_STRING] = "";
    int length = 0;
    MPI_Get_library_version(version, &length);
    return strncmp(version, start, strlen(start)) == 0;
}

/* Open MPI 4's answer says only how it was built, and no version's says what UCX can do. MPI_T has
 * the setting too, but its start loads every component once more. */
static wefft_status check_open_mpi(void) {
    const bool *is_turned_on = dlsym(RTLD_DEFAULT, "opal_cuda_support");
    const component *messaging = dlsym(RTLD_DEFAULT, "mca_pml_base_selected_component");
    if (is_turned_on ? !*is_turned_on : is_open_mpi_4())
        return wf_fail(WEFFT_UNSUPPORTED, "this Open MPI is not known to be CUDA-aware; it needs "
                                          "OMPI_MCA_opal_cuda_support=true");
    if (messaging && strcmp(messaging->name, "ucx") == 0 && !is_loaded("libuct_cuda.so.0"))
        return wf_fail(WEFFT_UNSUPPORTED, "this Open MPI sends by a UCX that is not CUDA-aware");
    return WEFFT_OK;
}

wefft_status wf_probe_mpi_awareness(wefft_platform platform) {
    (void)platform;
    if (!wf_mpi_is_alive())
        return wf_fail(WEFFT_UNSUPPORTED, "MPI can say whether it is CUDA-aware only once it runs");
    if (!says_yes())
        return wf_fail(WEFFT_UNSUPPORTED, "this MPI does not say that it is CUDA-aware");
    return MPIX_GPU_query_support ? WEFFT_OK : check_open_mpi();
}
