/* Faults in Fortran's arguments, and the message of a failed call. */
#include "shim.h"

#include <stdarg.h>
#include <stdlib.h>
#include <string.h>

/* This thread's first fault since its last call ended; empty if there is none. */
static _Thread_local char fault[512];

wefft_status wefft_f_refuse(const char *format, ...) {
    va_list arguments;
    va_start(arguments, format);
    if (!*fault)
        (void)vsnprintf(fault, sizeof fault, format, arguments);
    va_end(arguments);
    return WEFFT_INVALID;
}

wefft_status wefft_f_refuse_text(const char *text) {
    return wefft_f_refuse("%s", text);
}

wefft_notation wefft_f_begin_collective(void) {
    if (*fault)
        wefft_refuse(WEFFT_INVALID, fault);
    *fault = '\0';
    return wefft_set_notation(WEFFT_FORTRAN_NOTATION);
}

wefft_status wefft_f_end_call(wefft_notation earlier, wefft_status status) {
    wefft_set_notation(earlier);
    return status;
}

static const char *cause(void) {
    return *fault ? fault : wefft_error_message();
}

char *wefft_f_message(void) {
    char *text = strdup(cause());
    *fault = '\0';
    return text;
}

void wefft_f_stop(wefft_status status) {
    (void)fprintf(stderr, "wefft: %s\n", cause());
    if (wefft_f_mpi_is_alive())
        MPI_Abort(MPI_COMM_WORLD, (int)status);
    exit((int)status);
}
