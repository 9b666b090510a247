/* The cache of compiled kernels, in a temporary folder. Needs no GPU. */
#include "check.h"

#include "cuda/jit/modules.h"

#include <fcntl.h>
#include <ftw.h>
#include <glob.h>
#include <limits.h>
#include <signal.h>
#include <sys/mman.h>
#include <sys/resource.h>
#include <sys/stat.h>
#include <sys/wait.h>
#include <time.h>
#include <unistd.h>

/* Shared with the child processes. */
static _Atomic int *makings;

static wefft_status make_copy(const void *text, wf_binary *binary) {
    ++*makings;
    usleep(20000); /* so that processes overlap */
    *binary = (wf_binary){strdup(text), strlen(text) + 1};
    return WEFFT_OK;
}

static wefft_status make_nothing(const void *context, wf_binary *binary) {
    (void)context;
    (void)binary;
    return wf_fail(WEFFT_FAILED, "no compiler");
}

static bool has_to_make(const char *key) {
    int before = *makings;
    wf_binary binary;
    CHECK_OK(wf_disk_cache_get(key, make_copy, key, &binary));
    CHECK(binary.size == strlen(key) + 1 && strcmp(binary.bytes, key) == 0);
    free(binary.bytes);
    return *makings > before;
}

static void use_folder(const char *folder) {
    CHECK(setenv("WEFFT_CACHE_DIR", folder, 1) == 0);
}

static size_t count_files(const char *pattern) {
    glob_t found = {0};
    size_t count = glob(pattern, 0, NULL, &found) == 0 ? found.gl_pathc : 0;
    globfree(&found);
    return count;
}

static unsigned mode_of(const char *name) {
    struct stat status;
    CHECK(stat(name, &status) == 0);
    return status.st_mode & ALLPERMS;
}

static void check_that_entries_are_kept(void) {
    use_folder("new/deep folder");
    CHECK(has_to_make("one") && has_to_make("two"));
    CHECK(!has_to_make("one") && !has_to_make("two"));
    CHECK(mode_of("new") == S_IRWXU && mode_of("new/deep folder") == S_IRWXU);
    wf_binary binary;
    CHECK(wf_disk_cache_get("three", make_nothing, NULL, &binary) == WEFFT_FAILED);
    CHECK(count_files("new/deep folder/*") == 3); /* with the lock */
}

static void check_that_damage_is_mended(void) {
    use_folder("damaged");
    CHECK(has_to_make("key"));
    glob_t found;
    CHECK(glob("damaged/*.kernel", 0, NULL, &found) == 0);
    const char *name = found.gl_pathv[0];
    struct stat status;
    CHECK(stat(name, &status) == 0 && mode_of(name) == (S_IRUSR | S_IWUSR));
    for (off_t at = 0; at < status.st_size; at++) {
        CHECK(truncate(name, at) == 0 && has_to_make("key"));
        int file = open(name, O_RDWR);
        char byte = 0;
        CHECK(file >= 0 && pread(file, &byte, 1, at) == 1);
        byte ^= 1;
        CHECK(pwrite(file, &byte, 1, at) == 1 && close(file) == 0 && has_to_make("key"));
    }
    CHECK(chmod(name, DEFFILEMODE) == 0 && has_to_make("key"));
    CHECK(!has_to_make("key"));
    globfree(&found);
}

static void check_unusable_folders(void) {
    CHECK(close(creat("file", S_IRUSR)) == 0);
    CHECK(mkdir("public", ACCESSPERMS) == 0);
    static const char *const folders[] = {"file", "file/below", "public", "none", "None"};
    for (size_t i = 0; i < sizeof folders / sizeof *folders; i++) {
        use_folder(folders[i]);
        CHECK(has_to_make("key") && has_to_make("key"));
    }
    CHECK(count_files("public/*") == 0 && count_files("[nN]one") == 0);
}

static void set_absolute(const char *variable, const char *name) {
    char here[PATH_MAX];
    char *value = NULL;
    CHECK(getcwd(here, sizeof here) && asprintf(&value, "%s/%s", here, name) > 0);
    CHECK(setenv(variable, value, 1) == 0);
    free(value);
}

static void check_default_folders(void) {
    use_folder("");
    set_absolute("HOME", "home");
    set_absolute("XDG_CACHE_HOME", "caches");
    CHECK(has_to_make("key") && count_files("caches/wefft/*.kernel") == 1);
    CHECK(setenv("XDG_CACHE_HOME", "relative", 1) == 0);
    CHECK(has_to_make("key") && count_files("relative") == 0 && count_files("home") == 0);
    CHECK(unsetenv("XDG_CACHE_HOME") == 0 && mkdir("home", S_IRWXU) == 0);
    CHECK(has_to_make("key") && count_files("home/.cache/wefft/*.kernel") == 1);
    use_folder("~/100%s mine");
    CHECK(has_to_make("key") && count_files("home/100%s mine/*.kernel") == 1);
    CHECK(unsetenv("HOME") == 0 && has_to_make("key") && count_files("~") == 0);
    use_folder("");
    CHECK(has_to_make("key") && has_to_make("key"));
}

static void check_another_users_home(void) {
    CHECK(mkdir("theirs", S_IRWXU) == 0);
    if (chown("theirs", geteuid() + 1, (gid_t)-1) != 0) {
        printf("skipped another user's home: only root can make one\n");
        return;
    }
    set_absolute("HOME", "theirs");
    use_folder("");
    CHECK(has_to_make("key") && count_files("theirs/.cache") == 0);
    use_folder("theirs");
    CHECK(has_to_make("key") && count_files("theirs/*") == 0);
    use_folder("theirs/asked");
    CHECK(has_to_make("key") && !has_to_make("key"));
}

static void check_links(void) {
    CHECK(mkdir("target", S_IRWXU) == 0 && symlink("target", "link") == 0);
    CHECK(symlink("../elsewhere", "target/lock") == 0);
    use_folder("link");
    CHECK(has_to_make("key") && !has_to_make("key") && access("elsewhere", F_OK) != 0);
    glob_t found;
    CHECK(glob("target/*.kernel", 0, NULL, &found) == 0);
    CHECK(rename(found.gl_pathv[0], "moved") == 0 && symlink("../moved", found.gl_pathv[0]) == 0);
    CHECK(has_to_make("key") && !has_to_make("key"));
    globfree(&found);
}

static void check_description(const char *folder, const char *expected) {
    char text[128] = "";
    FILE *file = fmemopen(text, sizeof text, "w");
    CHECK(file != NULL);
    use_folder(folder);
    wf_disk_cache_describe(file);
    CHECK(fclose(file) == 0 && strcmp(text, expected) == 0);
}

static void check_descriptions(void) {
    check_description("none", "kernel cache: none\n");
    check_description("unmade", "kernel cache: unmade\n");
    check_description("public",
                      "kernel cache: none, since public is not a folder that only you can write\n");
    CHECK(count_files("unmade") == 0);
}

enum { PROCESSES = 6 };

/* Returns how many of them were killed. */
static int run_processes(int count, void (*work)(void)) {
    *makings = 0;
    for (int i = 0; i < count; i++)
        if (fork() == 0) {
            work();
            _exit(EXIT_SUCCESS);
        }
    int killed = 0;
    for (int i = 0, status = 0; i < count; i++) {
        CHECK(wait(&status) > 0 && (WIFSIGNALED(status) || status == 0));
        killed += WIFSIGNALED(status);
    }
    return killed;
}

static void get_key(void) {
    has_to_make("key");
}

static void check_that_one_process_compiles(void) {
    use_folder("contested");
    CHECK(run_processes(PROCESSES, get_key) == 0 && *makings == 1);
}

static void get_key_without_room(void) {
    CHECK(setrlimit(RLIMIT_FSIZE, &(struct rlimit){0, 0}) == 0);
    has_to_make("key");
}

static void check_a_limit_on_files(void) {
    use_folder("full");
    CHECK(run_processes(1, get_key_without_room) == 0 && count_files("full/*") == 1);
}

static wefft_status make_and_die(const void *context, wf_binary *binary) {
    (void)raise(SIGKILL);
    return make_nothing(context, binary);
}

static void die_with_the_lock(void) {
    wf_binary binary;
    (void)wf_disk_cache_get("key", make_and_die, NULL, &binary);
}

static void check_a_kill(void) {
    use_folder("killed");
    CHECK(run_processes(1, die_with_the_lock) == 1 && has_to_make("key") && !has_to_make("key"));
}

/* How often this process has slept for a lock. */
static int pauses;

/* Shared: how many processes have. */
static _Atomic int *waiters;

/* Stands in for the C library's, so that a test can tell who waits. */
int nanosleep(const struct timespec *requested_time, struct timespec *remaining) {
    *waiters += pauses++ == 0;
    return clock_nanosleep(CLOCK_MONOTONIC, 0, requested_time, remaining) ? -1 : 0;
}

/* The first fails once all others wait for it. They return only when all of them compile. */
static wefft_status fail_together(const void *context, wf_binary *binary) {
    bool is_first = ++*makings == 1;
    while (is_first ? *waiters < PROCESSES - 1 : *makings < PROCESSES)
        usleep(1000);
    return make_nothing(context, binary);
}

static void get_nothing(void) {
    alarm(15); /* ends a queue, before the cache's own limit does */
    wf_binary binary;
    CHECK(wf_disk_cache_get("key", fail_together, NULL, &binary) == WEFFT_FAILED);
}

static void check_that_waiters_form_no_queue(void) {
    use_folder("queue");
    *waiters = pauses = 0;
    CHECK(run_processes(PROCESSES, get_nothing) == 0 && *makings == PROCESSES);
}

static size_t entries_after(const char *text, const char *definition, wf_target target) {
    wf_cuda_kernel kernel = {.source = &(wf_kernel_source){"tiny.cu", text}};
    snprintf(kernel.definitions, sizeof kernel.definitions, "%s", definition);
    wf_binary cubin;
    CHECK_OK(wf_kernel_fetch(&kernel, target, &cubin));
    CHECK((memcmp(cubin.bytes, "\177ELF", 4) != 0) == target.is_ptx);
    free(cubin.bytes);
    return count_files("kernels/*.kernel");
}

static nvrtcResult get_another_version(int *major, int *minor) {
    *major = *minor = 1;
    return NVRTC_SUCCESS;
}

static void check_the_keys_of_kernels(void) {
    if (wf_load_nvrtc(13) != WEFFT_OK && wf_load_nvrtc(12) != WEFFT_OK) {
        printf("skipped the keys of kernels: %s\n", wefft_error_message());
        return;
    }
    use_folder("kernels");
    wf_target hopper = {90, false};
    const char *text = "__global__ void kernel(int *x) { *x = A; }";
    CHECK(entries_after(text, "-DA=1", hopper) == 1);
    CHECK(entries_after(text, "-DA=1", hopper) == 1);
    CHECK(entries_after(text, "-DA=2", hopper) == 2);
    CHECK(entries_after(text, "-DA=1", (wf_target){80, false}) == 3);
    CHECK(entries_after("__global__ void kernel(int *x) { *x += A; }", "-DA=1", hopper) == 4);
    CHECK(entries_after(text, "-DA=1", (wf_target){90, true}) == 5);
    wf_cuda.nvrtcVersion = get_another_version;
    CHECK(entries_after(text, "-DA=1", hopper) == 6);
}

static int remove_file(const char *name, const struct stat *status, int type, struct FTW *place) {
    (void)status;
    (void)type;
    (void)place;
    return remove(name);
}

int main(void) {
    char folder[] = "disk_cache.XXXXXX";
    makings =
        mmap(NULL, 2 * sizeof *makings, PROT_READ | PROT_WRITE, MAP_SHARED | MAP_ANONYMOUS, -1, 0);
    CHECK(makings != MAP_FAILED && mkdtemp(folder) && chdir(folder) == 0);
    waiters = makings + 1;
    umask(0);
    check_that_entries_are_kept();
    check_that_damage_is_mended();
    check_unusable_folders();
    check_default_folders();
    check_another_users_home();
    check_links();
    check_descriptions();
    check_that_one_process_compiles();
    check_a_limit_on_files();
    check_a_kill();
    check_that_waiters_form_no_queue();
    check_the_keys_of_kernels();
    CHECK(chdir("..") == 0 && nftw(folder, remove_file, 8, FTW_DEPTH | FTW_PHYS) == 0);
    return EXIT_SUCCESS;
}
