# The tests of dtFFT's interfaces: programs that know nothing of Wefft's own. Python's are in
# ../python/test_dtfft.py.

add_executable(dtfft_suite main.c harness.c model.c values.c trial.c layouts.c errors.c settings.c)
target_link_libraries(dtfft_suite PRIVATE wefft::dtfft m)

if(WEFFT_WITH_CUDA)
    find_package(CUDAToolkit QUIET)
endif()
if(WEFFT_WITH_CUDA AND TARGET CUDA::cudart_static)
    target_compile_definitions(dtfft_suite PRIVATE HAVE_CUDA_RUNTIME)
    target_link_libraries(dtfft_suite PRIVATE CUDA::cudart_static)
endif()

function(add_dtfft_test name ranks)
    cmake_parse_arguments(PARSE_ARGV 2 test "" "" "GROUPS;ENVIRONMENT")
    wefft_add_mpi_test(NAME dtfft.${name} RANKS ${ranks}
                       ENVIRONMENT ${test_ENVIRONMENT} ${WEFFT_PLANS_OUTLIVE_MPI}
                       COMMAND dtfft_suite host ${test_GROUPS})
    wefft_add_mpi_test(NAME dtfft.cuda.${name} RANKS ${ranks} ENVIRONMENT ${test_ENVIRONMENT}
                       LABELS gpu COMMAND dtfft_suite cuda ${test_GROUPS})
endfunction()

add_dtfft_test(layouts 8 GROUPS rules shapes random)
add_dtfft_test(calls 4 GROUPS errors config)
# Their backends include cuFFTMp, and a shared GPU takes one NVSHMEM job at a time.
set_tests_properties(dtfft.cuda.layouts dtfft.cuda.calls PROPERTIES RESOURCE_LOCK nvshmem)

# A process reads the variables once, so each set of them takes a launch.
add_dtfft_test(variables 2 GROUPS variables ENVIRONMENT
    DTFFT_ENABLE_Z_SLAB=0 "DTFFT_ENABLE_Y_SLAB= 1 " DTFFT_BACKEND=Mpi_Dt
    DTFFT_RESHAPE_BACKEND=MPI_A2A DTFFT_TRANSPOSE_MODE=Unpack
    DTFFT_ENABLE_LOG=1 DTFFT_MEASURE_WARMUP_ITERS=0 DTFFT_MEASURE_ITERS=1 DTFFT_ENABLE_PIPE=0
    DTFFT_ENABLE_MPI=1 DTFFT_ENABLE_RMA=0 DTFFT_ENABLE_MPI_DT=0 DTFFT_PLATFORM=Host)
add_dtfft_test(bad_variables 2 GROUPS bad_variables ENVIRONMENT
    DTFFT_ENABLE_Z_SLAB=no "DTFFT_ENABLE_Y_SLAB=1 1" DTFFT_BACKEND=none DTFFT_MEASURE_ITERS=0
    DTFFT_MEASURE_WARMUP_ITERS=4294967296 DTFFT_ACCESS_MODE=both DTFFT_ENABLE_LOG=)

function(skip_dtfft_test name reason)
    add_test(NAME dtfft.${name} COMMAND sh -c "echo ${reason}; exit 77")
    set_tests_properties(dtfft.${name} PROPERTIES SKIP_RETURN_CODE 77)
endfunction()

function(add_dtfft_cxx_test name standard ranks)
    add_executable(dtfft_${name} ${name}.cpp)
    target_link_libraries(dtfft_${name} PRIVATE wefft::dtfft)
    target_compile_definitions(dtfft_${name} PRIVATE OMPI_SKIP_MPICXX MPICH_SKIP_MPICXX)
    set_target_properties(dtfft_${name} PROPERTIES CXX_STANDARD ${standard} CXX_EXTENSIONS OFF
                          COMPILE_OPTIONS "-O0;-Wall;-Wextra;-Wshadow;-pedantic-errors")
    wefft_add_mpi_test(NAME dtfft.${name} RANKS ${ranks} ENVIRONMENT ${WEFFT_PLANS_OUTLIVE_MPI}
                       COMMAND dtfft_${name})
endfunction()

include(CheckLanguage)
check_language(CXX)
if(CMAKE_CXX_COMPILER)
    enable_language(CXX)
    add_dtfft_cxx_test(from_cxx 11 1)
    add_dtfft_cxx_test(from_classes 14 2)
else()
    skip_dtfft_test(from_cxx "there is no C++ compiler")
endif()

if(TARGET wefft_dtfft_fortran)
    add_executable(dtfft_from_fortran from_fortran.F90 gpu_copy.c)
    target_link_libraries(dtfft_from_fortran PRIVATE wefft::dtfft_fortran ${CMAKE_DL_LIBS})
    wefft_check_fortran(dtfft_from_fortran)
    target_compile_options(dtfft_from_fortran PRIVATE
                           $<$<COMPILE_LANG_AND_ID:Fortran,GNU>:-O0>)
    wefft_add_mpi_test(NAME dtfft.from_fortran RANKS 4 COMMAND dtfft_from_fortran host)
    wefft_add_mpi_test(NAME dtfft.cuda.from_fortran RANKS 2 LABELS gpu
                       COMMAND dtfft_from_fortran cuda)
    wefft_add_mpi_test(NAME dtfft.cuda.older_keywords RANKS 2 LABELS gpu
                       COMMAND dtfft_from_fortran cuda)
    set_tests_properties(dtfft.cuda.older_keywords PROPERTIES
        PASS_REGULAR_EXPRESSION "trial 2: [^\n]*launch_shape"
        FAIL_REGULAR_EXPRESSION "trial 4:|trial 1:.*trial 1:")
    wefft_add_mpi_test(NAME dtfft.fortran_check RANKS 1 COMMAND dtfft_from_fortran abort)
    set_tests_properties(dtfft.fortran_check PROPERTIES FAIL_REGULAR_EXPRESSION "went on"
        PASS_REGULAR_EXPRESSION "from_fortran.F90:[0-9]+: dtFFT error 3: a plan has 2 or 3")
else()
    skip_dtfft_test(from_fortran "the module was not built")
endif()

# Measures the layer beside Wefft. It is no test.
add_executable(dtfft_overhead overhead.c)
target_include_directories(dtfft_overhead PRIVATE ${PROJECT_SOURCE_DIR}/bench)
target_link_libraries(dtfft_overhead PRIVATE wefft::dtfft wefft_bench_frame)
