# The transports on NCCL, NVSHMEM and cuFFTMp. Only their headers are needed: nothing is linked.
get_target_property(definitions wefft_objects COMPILE_DEFINITIONS)
if(NOT "WF_HAVE_CUDA=1" IN_LIST definitions)
    return()
endif()
include(CheckCSourceCompiles)

# Sets has_NAME if `header` is found and `code` compiles with it. `wheel` is its folder among
# NVIDIA's Python packages, which may lie beside CUDA's or under CMAKE_PREFIX_PATH.
function(wefft_find_gpu_library title header wheel code)
    string(TOUPPER ${title} name)
    option(WEFFT_WITH_${name} "Build the transport on ${title} if its headers are found" ON)
    if(NOT WEFFT_WITH_${name})
        return()
    endif()
    get_filename_component(toolkit ${WEFFT_CUDA_INCLUDE_DIR} DIRECTORY)
    find_path(WEFFT_${name}_INCLUDE_DIR ${header}
              HINTS ENV ${name}_HOME ${toolkit} ${toolkit}/..
              PATH_SUFFIXES include ${wheel}/include ${wheel}/cu13/include ${wheel}/cu12/include
                            include/cufftmp include/nvshmem_13 include/nvshmem_12
              DOC "The folder of ${header}")
    set(folder ${WEFFT_${name}_INCLUDE_DIR})
    if(NOT EXISTS ${folder}/${header})
        message(STATUS "Wefft: no ${title}, since ${header} was not found (set ${name}_HOME)")
        return()
    endif()

    set(CMAKE_REQUIRED_INCLUDES ${folder} ${WEFFT_CUDA_INCLUDE_DIR} ${CMAKE_CURRENT_SOURCE_DIR})
    set(CMAKE_REQUIRED_FLAGS -w)
    set(CMAKE_REQUIRED_QUIET ON)
    string(MD5 key "${CMAKE_REQUIRED_INCLUDES}")
    check_c_source_compiles("${code}\nint main(void) { return 0; }" WEFFT_COMPILES_${name}_${key})
    if(NOT WEFFT_COMPILES_${name}_${key})
        message(STATUS "Wefft: no ${title}, since the headers in ${folder} are too old or do not "
                       "compile with this CUDA")
        return()
    endif()
    message(STATUS "Wefft: ${title} with the headers in ${folder}")

    string(REGEX REPLACE "/include(/[^/]*)?/?$" "" prefix ${folder})
    set(library_dir ${prefix}/lib64)
    if(NOT EXISTS ${library_dir})
        set(library_dir ${prefix}/lib)
    endif()
    target_compile_definitions(wefft_objects PRIVATE
        WF_HAVE_${name}=1 WF_${name}_LIBRARY_DIR="${library_dir}")
    # After CUDA's own folder, whose cufft.h the other files must keep.
    target_include_directories(wefft_objects SYSTEM PRIVATE ${folder})
    set(has_${name} TRUE PARENT_SCOPE)
endfunction()

wefft_find_gpu_library(NCCL nccl.h nccl
    "#include <nccl.h>\n_Static_assert(NCCL_VERSION_CODE >= NCCL_VERSION(2, 19, 0), \"\");")
wefft_find_gpu_library(NVSHMEM nvshmem_host.h nvshmem
    "#include <transport/nvshmem/nvshmem_api.h>\nenum { SIZE = sizeof &nvshmemx_hostlib_init_attr };")
if(has_NVSHMEM)
    wefft_find_gpu_library(cuFFTMp cufftMp.h cufftmp "#include <transport/nvshmem/cufftmp_api.h>")
endif()

if(has_NCCL OR has_NVSHMEM)
    target_sources(wefft_objects PRIVATE transport/gpu/pipeline.c)
endif()
if(has_NCCL)
    target_sources(wefft_objects PRIVATE
        transport/nccl/nccl.c transport/nccl/nccl_library.c transport/nccl/nccl_network.c)
endif()
if(has_NVSHMEM)
    target_sources(wefft_objects PRIVATE transport/nvshmem/nvshmem.c transport/nvshmem/nvshmem_heap.c)
endif()
if(has_CUFFTMP)
    target_sources(wefft_objects PRIVATE transport/nvshmem/cufftmp.c transport/nvshmem/cufftmp_boxes.c)
endif()
