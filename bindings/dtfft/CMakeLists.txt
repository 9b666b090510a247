# dtFFT's interfaces, served by Wefft. The Python package is built with Wefft's own.
get_target_property(wefft_definitions wefft_objects COMPILE_DEFINITIONS)
if("WF_HAVE_CUDA=1" IN_LIST wefft_definitions)
    set(DTFFT_WITH_CUDA ON)
else()
    set(DTFFT_WITH_CUDA OFF)
endif()

include(sources.cmake)
add_library(wefft_dtfft)
add_library(wefft::dtfft ALIAS wefft_dtfft)
wefft_add_dtfft_sources(wefft_dtfft)
target_link_libraries(wefft_dtfft PUBLIC MPI::MPI_C PRIVATE wefft Threads::Threads)
set(headers dtfft.h dtfft.hpp dtfft.f03)
list(TRANSFORM headers PREPEND ${CMAKE_CURRENT_SOURCE_DIR}/include/)
set_target_properties(wefft_dtfft PROPERTIES
    EXPORT_NAME dtfft
    PUBLIC_HEADER "${headers};${CMAKE_CURRENT_BINARY_DIR}/include/dtfft_config.h")
wefft_export_from_archive(wefft_dtfft dtfft_*)

if(TARGET wefft_fortran)
    add_subdirectory(fortran)
endif()
