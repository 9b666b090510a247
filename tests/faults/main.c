/* wefft_faults: runs the groups of tests that the command line names. */
#include "groups.h"

#include <ftw.h>
#include <stdlib.h>
#include <string.h>

enum { EXIT_SKIPPED = 77 };

static const struct {
    const char *name;
    const test *tests;
} groups[] = {
    {"allocations", allocation_tests},
    {"delays", delay_tests},
    {"limits", limit_tests},
    {"planning", planning_tests},
    {"segments", segment_tests},
    {"small_dev_shm", small_dev_shm_tests},
    {"killed_job", killed_job_tests},
    {"full_gpu", full_gpu_tests},
    {"gpu_delays", gpu_delay_tests},
    {"gpu_transports", gpu_transport_tests},
#ifdef WF_HAVE_CUDA
    {"stand_in_gpu", stand_in_gpu_tests},
    {"gpu_checks", gpu_check_tests},
    {"aware_mpi", aware_mpi_tests},
    {"kernel_faults", kernel_fault_tests},
    {"stand_in_runtime", stand_in_runtime_tests},
#endif
};

bool turn_to_gpu(void) {
    settings.platform = WEFFT_CUDA;
    int is_found = try_options("") != WEFFT_UNSUPPORTED;
    MPI_Allreduce(MPI_IN_PLACE, &is_found, 1, MPI_INT, MPI_LAND, MPI_COMM_WORLD);
    const char *required = getenv("WEFFT_REQUIRE_GPU");
    expect(is_found || !required || strcmp(required, "1") != 0, "WEFFT_REQUIRE_GPU=1 wants a GPU");
    if (!is_found)
        skip_test(wefft_error_message());
    return is_found;
}

text make_folder(void) {
    text folder = {P_tmpdir "/wefft-test-XXXXXX"};
    if (rank_in(MPI_COMM_WORLD) == 0 && !mkdtemp(folder.characters))
        abort();
    MPI_Bcast(&folder, sizeof folder, MPI_CHAR, 0, MPI_COMM_WORLD);
    return folder;
}

static int remove_entry(const char *name, const struct stat *facts, int type, struct FTW *place) {
    (void)facts, (void)type, (void)place;
    return remove(name);
}

void remove_folder(const text *folder) {
    MPI_Barrier(MPI_COMM_WORLD);
    if (rank_in(MPI_COMM_WORLD) == 0)
        expect(nftw(folder->characters, remove_entry, 8, FTW_DEPTH | FTW_PHYS) == 0,
               "cannot remove %s", folder->characters);
}

/* Takes GROUP or GROUP.TEST. Returns how many failed, and a name that none has counts as one. */
static int run_named(const char *name, int *passed) {
    int found = 0, failed = 0;
    for (int i = 0; i < LENGTH(groups); i++)
        for (const test *each = groups[i].tests; each->name; each++) {
            if (strcmp(name, groups[i].name) != 0 &&
                strcmp(name, formatted("%s.%s", groups[i].name, each->name).characters) != 0)
                continue;
            bool is_skipped = false;
            settings.platform = WEFFT_HOST;
            failed += run_test(groups[i].name, each, &is_skipped) > 0;
            *passed += !is_skipped;
            found++;
        }
    if (!found)
        note("FAILED: there is no test %s", name);
    return failed + !found;
}

int main(int argc, char **argv) {
    int level = 0, passed = 0, failed = 0;
    MPI_Init_thread(&argc, &argv, MPI_THREAD_FUNNELED, &level);
    harness_start();
    leave_out_missing_transports();
    for (int i = 1; i < argc; i++)
        failed += run_named(argv[i], &passed);
    harness_stop();
    MPI_Finalize();
    if (failed)
        return EXIT_FAILURE;
    return passed ? EXIT_SUCCESS : EXIT_SKIPPED;
}
