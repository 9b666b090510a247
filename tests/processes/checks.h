/* What the tests of processes share: checks that end the process, and a transform whose answer is
 * known. None of it calls MPI. */
#ifndef TESTS_PROCESSES_CHECKS_H
#define TESTS_PROCESSES_CHECKS_H

#include <wefft.h>

_Noreturn void fail_at(const char *file, int line, const char *text);

#define CHECK(condition) ((condition) ? (void)0 : fail_at(__FILE__, __LINE__, #condition))
#define CHECK_OK(call) CHECK((call) == WEFFT_OK)

/* The call fails with that status, and a message that contains `cause`. */
#define CHECK_FAILS(call, status, cause) CHECK((call) == (status) && message_has(cause))
bool message_has(const char *cause);

/* A complex problem of `edge` points along each of three axes. */
wefft_problem cube(int64_t edge, const char *options);

/* A plan of such a problem, and its arrays from wefft_allocate. */
typedef struct {
    wefft_plan *plan;
    int64_t edge;
    void *in, *out;
} sample;

/* Collective. The input is wave 1. */
sample open_sample(wefft_plan *plan, int64_t edge);
void close_sample(const sample *arrays);

/* Makes the input a plane wave, whose spectrum is one peak at a place that `wave` sets. */
void load_wave(const sample *arrays, int wave);
void check_spectrum(const sample *arrays, int wave);

/* Collective. Loads a wave, runs forward and checks the spectrum. */
void check_forward(const sample *arrays, int wave);

#endif
