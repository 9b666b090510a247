/* Records the command's failure, and shares it among the ranks. */
#include "failure.h"

#include <ctype.h>
#include <limits.h>
#include <stdarg.h>
#include <string.h>

static char message[PATH_MAX + 1024];

void record_failure(const char *format, ...) {
    char text[sizeof message]; /* an argument may be the message itself */
    va_list values;
    va_start(values, format);
    vsnprintf(text, sizeof text, format, values);
    va_end(values);
    /* Names and headers are quoted in it, and must not steer the terminal. */
    for (char *letter = text; *letter; letter++)
        if (iscntrl((unsigned char)*letter))
            *letter = '?';
    memcpy(message, text, strlen(text) + 1);
}

wefft_status from_library(wefft_status status) {
    return status == WEFFT_OK ? status : FAIL(status, "%s", wefft_error_message());
}

wefft_status first_failure(wefft_status status) {
    int first = status == WEFFT_OK ? INT_MAX : world_rank(), code = (int)status;
    MPI_Allreduce(MPI_IN_PLACE, &first, 1, MPI_INT, MPI_MIN, MPI_COMM_WORLD);
    if (first == INT_MAX)
        return WEFFT_OK;
    if (first > 0)
        record_failure("rank %d: %s", first, message);
    MPI_Bcast(&code, 1, MPI_INT, first, MPI_COMM_WORLD);
    MPI_Bcast(message, sizeof message, MPI_CHAR, first, MPI_COMM_WORLD);
    return (wefft_status)code;
}

const char *failure_message(void) {
    return message;
}

int world_rank(void) {
    int rank;
    MPI_Comm_rank(MPI_COMM_WORLD, &rank);
    return rank;
}

int world_size(void) {
    int size;
    MPI_Comm_size(MPI_COMM_WORLD, &size);
    return size;
}
