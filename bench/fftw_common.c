/* What the two FFTW contenders share: start-up, wisdom, and running a plan. */
#include "fftw_common.h"

#include "ranks.h"

#include <dlfcn.h>
#include <errno.h>
#include <fftw3.h>
#include <limits.h>
#include <stdlib.h>
#include <string.h>
#include <unistd.h>

#ifdef HAVE_FFTW_MPI
#include <fftw3-mpi.h>
#endif

/* The file holds the wisdom for double precision, this character, and that for single. */
enum { SEPARATOR = '\f' };

static const char *read_wisdom(const char *path) {
    FILE *file = fopen(path, "r");
    if (!file)
        return errno == ENOENT ? NULL : strerror(errno);
    char *text = NULL;
    size_t size = 0;
    bool usable =
        getdelim(&text, &size, SEPARATOR, file) < 0 ||
        (fftw_import_wisdom_from_string(text) && getdelim(&text, &size, SEPARATOR, file) > 0 &&
         fftwf_import_wisdom_from_string(text));
    free(text);
    (void)fclose(file);
    return usable ? NULL : "it is not wisdom that this program saved with this FFTW";
}

/* Wisdom holds only for one set of FFTW's solvers, so all are set up, whichever will run. */
const char *start_fftw(const char *path) {
    if (!fftw_init_threads() || !fftwf_init_threads())
        give_up("starting FFTW's threads", "it failed");
#ifdef HAVE_FFTW_MPI
    fftw_mpi_init();
    fftwf_mpi_init();
#endif
    return path ? read_wisdom(path) : NULL;
}

const char *save_fftw_wisdom(const char *path) {
#ifdef HAVE_FFTW_MPI
    fftw_mpi_gather_wisdom(MPI_COMM_WORLD);
    fftwf_mpi_gather_wisdom(MPI_COMM_WORLD);
#endif
    if (world_rank() != 0)
        return NULL;
    char draft[PATH_MAX + 32];
    (void)snprintf(draft, sizeof draft, "%s.%d", path, (int)getpid());
    FILE *file = fopen(draft, "wx");
    if (!file)
        return strerror(errno);
    fftw_export_wisdom_to_file(file);
    (void)fputc(SEPARATOR, file);
    fftwf_export_wisdom_to_file(file);
    bool written = !ferror(file);
    if (fclose(file) == 0 && written && rename(draft, path) == 0)
        return NULL;
    const char *cause = strerror(errno);
    (void)remove(draft);
    return cause;
}

/* A reference to this array would tie the program to its length in one build of FFTW. */
static const char *fftw_release(void) {
    return dlsym(RTLD_DEFAULT, "fftw_version");
}

void finish_fftw_plans(entry *self, int threads) {
    if (self->plans[WEFFT_FORWARD] && self->plans[WEFFT_BACKWARD])
        set_remark(self, ENTRY_READY, "%s threads=%d",
                   self->maker->is_fftw_layer ? "libwefft_fftw" : fftw_release(), threads);
    else
        set_remark(self, ENTRY_MISSING, "FFTW has no plan for this shape");
}

void run_fftw_plan(entry *self, wefft_direction direction) {
    CALL_FFTW(self, execute, self->plans[direction]);
}

void destroy_fftw_plans(entry *self) {
    for (int direction = 0; direction < 2; direction++)
        if (self->plans[direction])
            CALL_FFTW(self, destroy_plan, self->plans[direction]);
}
