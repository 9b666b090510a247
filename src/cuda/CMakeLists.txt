# The CUDA platform and its transports. Only CUDA's headers are needed: nothing of it is linked.
if(NOT WEFFT_WITH_CUDA)
    return()
endif()

find_path(WEFFT_CUDA_INCLUDE_DIR cuda.h
          HINTS ${CUDAToolkit_ROOT} ENV CUDAToolkit_ROOT ENV CUDA_HOME ENV CUDA_PATH
          PATHS /usr/local/cuda /opt/cuda
          PATH_SUFFIXES include
          DOC "The folder of cuda.h, nvrtc.h and cufft.h")
set(needed_headers cuda.h nvrtc.h cufft.h)
get_filename_component(toolkit "${WEFFT_CUDA_INCLUDE_DIR}" DIRECTORY)
if(is_wheel)
    # The library alone needs only cuda.h, which pyproject.toml has pip fetch.
    set(needed_headers cuda.h)
    if(NOT WEFFT_CUDA_INCLUDE_DIR)
        unset(WEFFT_CUDA_INCLUDE_DIR CACHE)
        find_path(WEFFT_CUDA_INCLUDE_DIR cuda.h PATH_SUFFIXES nvidia/cuda_runtime/include)
        find_path(WEFFT_NVTX_INCLUDE_DIR nvtx3/nvToolsExt.h PATH_SUFFIXES nvidia/nvtx/include)
        # Not that wheel's folder, which is temporary: anyone could later put a library there.
        set(toolkit /usr/local/cuda)
    endif()
endif()
foreach(header ${needed_headers})
    if(NOT EXISTS ${WEFFT_CUDA_INCLUDE_DIR}/${header})
        message(STATUS "Wefft: no CUDA platform, since ${header} was not found (set CUDA_HOME)")
        return()
    endif()
endforeach()
set(library_dir ${toolkit}/lib)
if(EXISTS ${toolkit}/lib64 OR NOT EXISTS ${library_dir})
    set(library_dir ${toolkit}/lib64)
endif()
message(STATUS "Wefft: CUDA platform with the headers in ${WEFFT_CUDA_INCLUDE_DIR}")

# Each kernel file becomes a C array named after it, and an edit to one configures again.
file(GLOB kernel_files CONFIGURE_DEPENDS RELATIVE ${CMAKE_CURRENT_SOURCE_DIR}/kernels
     kernels/*.cu kernels/*.cuh kernels/*.h)
foreach(name ${kernel_files})
    set_property(DIRECTORY APPEND PROPERTY CMAKE_CONFIGURE_DEPENDS kernels/${name})
    file(READ kernels/${name} digits HEX)
    string(MAKE_C_IDENTIFIER ${name} identifier)
    string(REGEX REPLACE "(..)" "0x\\1," ${identifier} ${digits})
endforeach()
configure_file(kernel_sources.c.in kernel_sources.c @ONLY)

target_sources(wefft_objects PRIVATE
    builtin/bounce_engine.c
    builtin/builtin_engine.c
    builtin/long_lines.c
    builtin/plane_launches.c
    builtin/planes.c
    builtin/sweep_chain.c
    builtin/sweep_kernel.c
    builtin/sweep_launches.c
    builtin/sweep_stages.c
    builtin/sweep_tables.c
    builtin/sweep_tile.c
    builtin/sweep_variant.c
    copy/copier.c
    copy/copy_engine.c
    copy/launch_model.c
    copy/tiles.c
    cufft/cufft_engine.c
    cufft/line_engine.c
    cufft/mapper.c
    cufft/slicing.c
    cufft/transform.c
    driver/device.c
    driver/faults.c
    driver/gpu_choice.c
    driver/graphs.c
    driver/libraries.c
    driver/links.c
    driver/ranges.c
    driver/toolkit.c
    four_step.c
    jit/disk_cache.c
    jit/modules.c
    platform.c
    pointwise/field_tile.c
    pointwise/fused_step.c
    pointwise/lone_step.c
    pointwise/pointwise_kernels.c
    pointwise/sliced_step.c
    row_tables.c
    sweeps.c
    ../transport/gpu/check.c
    ../transport/gpu/device_mpi.c
    ../transport/gpu/ipc.c
    ../transport/gpu/ipc_check.c
    ../transport/gpu/ipc_memory.c
    ../transport/gpu/mpi_awareness.c
    ../transport/gpu/pattern.c
    ../transport/gpu/signals.c
    ../transport/gpu/staged.c
    ../transport/gpu/watch.c
    ${CMAKE_CURRENT_BINARY_DIR}/kernel_sources.c)
target_include_directories(wefft_objects SYSTEM PRIVATE ${WEFFT_CUDA_INCLUDE_DIR})
if(WEFFT_NVTX_INCLUDE_DIR)
    target_include_directories(wefft_objects SYSTEM PRIVATE ${WEFFT_NVTX_INCLUDE_DIR})
endif()
target_compile_definitions(wefft_objects PRIVATE
    WF_HAVE_CUDA=1 WF_CUDA_LIBRARY_DIR="${library_dir}")
