/* A thread that can open OpenMP regions, even in a forked process.
 *
 * GCC's OpenMP keeps a pool of workers for each thread that has opened a region, whoever's code did
 * so. After fork, the child's main thread still has its pool but not the workers, and waits for
 * them for ever. So it hands its regions to a new thread, which gets a new pool. */
#include "core/openmp_master.h"

#include <pthread.h>
#include <semaphore.h>
#include <stdio.h>
#include <stdlib.h>
#include <string.h>
#include <sys/syscall.h>
#include <unistd.h>

static bool is_forked;

/* Only the main thread gives it work. */
static struct {
    bool exists;
    sem_t has_work, is_done;
    void (*work)(void *);
    void *argument;
} deputy;

static void note_fork(void) {
    is_forked = true;
    deputy.exists = false;
}

__attribute__((constructor)) static void watch_forks(void) {
    pthread_atfork(NULL, NULL, note_fork);
}

/* The library may have been loaded after the fork. proc(5) has the process's flags in field 9. */
static void ask_kernel(void) {
    enum { FLAGS_FIELD = 9, PF_FORKNOEXEC = 0x40 };
    char line[512] = "";
    FILE *file = fopen("/proc/self/stat", "re");
    if (!file)
        return;
    const char *field = fgets(line, sizeof line, file) ? strrchr(line, ')') : NULL;
    (void)fclose(file);
    for (int number = 2; field && number < FLAGS_FIELD; number++)
        field = strchr(field + 1, ' ');
    is_forked |= field && strtoul(field, NULL, 10) & PF_FORKNOEXEC;
}

static void await(sem_t *semaphore) {
    while (sem_wait(semaphore) != 0) {
        /* a signal has interrupted it */
    }
}

static _Noreturn void *serve(void *unused) {
    (void)unused;
    for (;;) {
        await(&deputy.has_work);
        deputy.work(deputy.argument);
        sem_post(&deputy.is_done);
    }
}

static bool start_deputy(void) {
    pthread_t thread;
    sem_init(&deputy.has_work, 0, 0);
    sem_init(&deputy.is_done, 0, 0);
    deputy.exists = pthread_create(&thread, NULL, serve, NULL) == 0;
    if (deputy.exists)
        pthread_detach(thread);
    return deputy.exists;
}

bool wf_call_on_openmp_master(void (*work)(void *), void *argument) {
    static pthread_once_t once = PTHREAD_ONCE_INIT;
    pthread_once(&once, ask_kernel);
    if (!is_forked || syscall(SYS_gettid) != getpid()) {
        work(argument);
        return true;
    }
    if (!deputy.exists && !start_deputy())
        return false;
    deputy.work = work;
    deputy.argument = argument;
    sem_post(&deputy.has_work);
    await(&deputy.is_done);
    return true;
}
