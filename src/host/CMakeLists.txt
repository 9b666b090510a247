# The host platform, and one build of its kernel for each vector set and precision.
wefft_add_objects(wefft_host_objects
    four_step/four_step_maps.c four_step/four_step_pass.c four_step/four_step_plan.c
    four_step/four_step_tables.c four_step/four_step_transform.c fourier/factor_rows.c
    fourier/fourier_plan.c fourier/radices.c pass/fourier_pass.c pass/pass.c pass/pass_plan.c
    pass/staging.c pass/strategy.c plan_1d/factors.c plan_1d/plan_1d.c plan_1d/submatrices.c
    platform.c processor.c sweep/copy.c sweep/elementwise.c sweep/hermitian.c
    sweep/interleaved_pass.c sweep/interleaving.c sweep/planes.c sweep/pointwise.c sweep/sweep.c
    sweep/sweep_plan.c sweep/sweep_strategy.c sweep/sweep_text.c sweep/sweep_views.c
    sweep/thread_grid.c threads.c traits.c)
target_compile_definitions(wefft_host_objects PRIVATE WEFFT_WITHOUT_MPI)
target_link_libraries(wefft_host_objects PUBLIC OpenMP::OpenMP_C Threads::Threads)
set(host_objects wefft_host_objects)

# GCC would clear and copy a job's records with string instructions. Starting those takes longer
# than a short transform.
if(CMAKE_C_COMPILER_ID STREQUAL "GNU" AND CMAKE_SYSTEM_PROCESSOR MATCHES "x86_64|AMD64")
    set_source_files_properties(pass/pass.c sweep/sweep.c PROPERTIES
        COMPILE_OPTIONS -mstringop-strategy=libcall)
endif()

set(vector_sets portable)
if(CMAKE_SYSTEM_PROCESSOR MATCHES "x86_64|AMD64")
    list(APPEND vector_sets avx2 avx512)
    set(flags_avx2 -mavx2 -mfma)
    set(flags_avx512 -mavx512f -mfma)
endif()
foreach(set IN LISTS vector_sets)
    foreach(precision f64 f32)
        set(build wefft_kernel_${set}_${precision})
        wefft_add_objects(${build}
            kernel/four_step.c kernel/fourier/batches.c kernel/fourier/ends.c
            kernel/fourier/intraline_loop.c kernel/fourier/line_loop.c kernel/fourier/stage_loop.c
            kernel/fourier/stages.c kernel/fourier/steps.c kernel/load.c kernel/panel.c
            kernel/radices.c kernel/row_batch.c kernel/row_batch_ends.c kernel/row_batch_radices.c
            kernel/runs.c kernel/stages.c kernel/store.c kernel/submatrix.c kernel/traffic.c)
        target_compile_options(${build} PRIVATE ${flags_${set}})
        target_compile_definitions(${build} PRIVATE
            WEFFT_WITHOUT_MPI WF_VECTORS_${set} WF_KERNEL_BUILD=${set}_${precision}
            WF_SINGLE=$<STREQUAL:${precision},f32>)
        list(APPEND host_objects ${build})
    endforeach()
endforeach()
set(host_objects ${host_objects} PARENT_SCOPE)

if(WEFFT_WITH_FFTW)
    find_path(WEFFT_FFTW_INCLUDE_DIR fftw3.h HINTS ENV FFTW_ROOT PATH_SUFFIXES include)
    find_library(WEFFT_FFTW_LIBRARY libfftw3.so HINTS ENV FFTW_ROOT PATH_SUFFIXES lib lib64)
    find_library(WEFFT_FFTWF_LIBRARY libfftw3f.so HINTS ENV FFTW_ROOT PATH_SUFFIXES lib lib64)
endif()
if(WEFFT_WITH_FFTW AND WEFFT_FFTW_INCLUDE_DIR AND WEFFT_FFTW_LIBRARY AND WEFFT_FFTWF_LIBRARY)
    message(STATUS "Wefft: FFTW engine with ${WEFFT_FFTW_LIBRARY}")
    target_sources(wefft_host_objects PRIVATE plan_1d/fftw_engine.c)
    target_compile_definitions(wefft_host_objects PRIVATE WF_HAVE_FFTW=1)
    get_filename_component(folder ${WEFFT_FFTW_LIBRARY} DIRECTORY)
    set_property(SOURCE plan_1d/fftw_engine.c APPEND PROPERTY
                 COMPILE_DEFINITIONS WF_FFTW_FOLDER="${folder}")
    target_include_directories(wefft_host_objects SYSTEM PRIVATE ${WEFFT_FFTW_INCLUDE_DIR})
else()
    message(STATUS "Wefft: no FFTW engine")
endif()
