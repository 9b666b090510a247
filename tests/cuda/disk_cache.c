/* The cache of compiled kernels, in a temporary folder. Needs no GPU. */
#include "check.h"

#include "cuda/modules.h"

#include <fcntl.h>
#include <ftw.h>
#include <glob.h>
#include <sys/mman.h>
#include <sys/stat.h>
#include <sys/wait.h>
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
    static const char *const folders[] = {"file", "file/below", "public", "none"};
    for (size_t i = 0; i < sizeof folders / sizeof *folders; i++) {
        use_folder(folders[i]);
        CHECK(has_to_make("key") && has_to_make("key"));
    }
    CHECK(count_files("public/*") == 0 && count_files("none") == 0);
}

static void check_default_folders(void) {
    use_folder("");
    CHECK(setenv("HOME", "home", 1) == 0 && setenv("XDG_CACHE_HOME", "caches", 1) == 0);
    CHECK(has_to_make("key") && count_files("caches/wefft/*.kernel") == 1);
    CHECK(unsetenv("XDG_CACHE_HOME") == 0);
    CHECK(has_to_make("key") && count_files("home/.cache/wefft/*.kernel") == 1);
}

static void check_that_one_process_compiles(void) {
    enum { PROCESSES = 6 };
    use_folder("contested");
    *makings = 0;
    for (int i = 0; i < PROCESSES; i++)
        if (fork() == 0) {
            has_to_make("key");
            _exit(EXIT_SUCCESS);
        }
    for (int i = 0, status = 0; i < PROCESSES; i++)
        CHECK(wait(&status) > 0 && status == 0);
    CHECK(*makings == 1);
}

static size_t entries_after(const char *text, const char *definition, int architecture) {
    wf_kernel kernel = {.source = &(wf_kernel_source){"tiny.cu", text}};
    snprintf(kernel.definitions, sizeof kernel.definitions, "%s", definition);
    wf_binary cubin;
    CHECK_OK(wf_kernel_fetch(&kernel, architecture, &cubin));
    CHECK(memcmp(cubin.bytes, "\177ELF", 4) == 0);
    free(cubin.bytes);
    return count_files("kernels/*.kernel");
}

static void check_the_keys_of_kernels(void) {
    if (wf_load_nvrtc() != WEFFT_OK) {
        printf("skipped the keys of kernels: %s\n", wefft_error_message());
        return;
    }
    use_folder("kernels");
    const char *text = "__global__ void kernel(int *x) { *x = A; }";
    CHECK(entries_after(text, "-DA=1", 90) == 1);
    CHECK(entries_after(text, "-DA=1", 90) == 1);
    CHECK(entries_after(text, "-DA=2", 90) == 2);
    CHECK(entries_after(text, "-DA=1", 80) == 3);
    CHECK(entries_after("__global__ void kernel(int *x) { *x += A; }", "-DA=1", 90) == 4);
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
        mmap(NULL, sizeof *makings, PROT_READ | PROT_WRITE, MAP_SHARED | MAP_ANONYMOUS, -1, 0);
    CHECK(makings != MAP_FAILED && mkdtemp(folder) && chdir(folder) == 0);
    umask(0);
    check_that_entries_are_kept();
    check_that_damage_is_mended();
    check_unusable_folders();
    check_default_folders();
    check_that_one_process_compiles();
    check_the_keys_of_kernels();
    CHECK(chdir("..") == 0 && nftw(folder, remove_file, 8, FTW_DEPTH | FTW_PHYS) == 0);
    return EXIT_SUCCESS;
}
