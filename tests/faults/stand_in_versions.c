/* Drivers, NVRTC, cuFFT and GPUs of different ages, on stand-ins. */
#include "../mpi/harness.h"
#include "stand_in_driver.h"
#include "stand_in_plans.h"
#include "stand_in_runtime.h"
#include "stand_ins.h"

#include <string.h>

enum { BOTH = 0, VOLTA = 70, AMPERE = 80 };

static void install(int driver, int cuda, int architecture) {
    use_stand_ins(NULL, NULL);
    stand_ins.only_cuda = cuda;
    stand_in_driver.version = driver;
    stand_in_driver.architecture = architecture;
}

static void expect_kernels(const char *wanted, int cufft_cuda) {
    expect_plan(block(""), "engine=builtin");
    expect(strcmp(stand_in_driver.last_module, wanted) == 0, "the driver was given '%s', not '%s'",
           stand_in_driver.last_module, wanted);
    expect_plan(block("engine=cufft"), "engine=cufft");
    expect(stand_in_cufft_cuda == cufft_cuda, "cuFFT is that of CUDA %d", stand_in_cufft_cuda);
}

static void expect_info(const char *part, bool is_there) {
    static char info[1 << 14];
    FILE *file = fmemopen(info, sizeof info, "w");
    wefft_print_info(file);
    (void)fclose(file);
    expect((strstr(info, part) != NULL) == is_there, "'%s' is %s in:\n%s", part,
           is_there ? "not" : "wrongly", info);
}

static void expect_need_of_cuda_12(void) {
    expect_unsupported(block(""), "needs CUDA 12");
    expect(strlen(wefft_error_message()) < 256, "the message is long: %s", wefft_error_message());
    expect(stand_ins.compilations == 0, "NVRTC was asked all the same");
    expect_info("needs CUDA 12", true);
    expect_info("cufft: version", false);
    expect_info("(CUDA): available", false);
}

void check_cuda_12_alone(void) {
    install(12000, 12, AMPERE);
    expect_kernels("cubin sm_80 by NVRTC 12", 12);
    expect_info("staged (CUDA): available", true);

    begin_case(0, "PTX from an NVRTC that is newer than the driver");
    stand_in_driver.architecture = 89;
    expect_unsupported(block(""), "sm_89|needs a driver for CUDA 12.4");
}

void check_cuda_12_on_a_newer_driver(void) {
    install(13000, 12, AMPERE);
    expect_kernels("cubin sm_80 by NVRTC 12", 12);
    stand_in_driver.architecture = 120;
    expect_kernels("PTX compute_90 by NVRTC 12", 12);
}

void check_cuda_13_on_an_older_driver(void) {
    install(12080, 13, AMPERE);
    expect_need_of_cuda_12();
    install(12080, BOTH, AMPERE);
    expect_kernels("cubin sm_80 by NVRTC 12", 12);
}

void check_newer_gpu(void) {
    install(14000, BOTH, 130);
    expect_kernels("PTX compute_120 by NVRTC 13", 13);
    expect_info("sm_130, 16384 MiB, through PTX for compute_120", true);
    expect_info("builtin (CUDA): available", true);
    stand_in_driver.architecture = 103;
    expect_kernels("PTX compute_100 by NVRTC 13", 13);
}

void check_volta_with_both(void) {
    install(13000, BOTH, VOLTA);
    expect_kernels("cubin sm_70 by NVRTC 12", 12);
}

void check_volta_with_cuda_13(void) {
    install(13000, 13, VOLTA);
    expect_need_of_cuda_12();
}

void check_volta_with_cufft_13(void) {
    install(13000, BOTH, VOLTA);
    stand_ins.missing = "libcufft.so.11";
    expect_need_of_cuda_12();
    expect_unsupported(block(""), "cuFFT");
}
