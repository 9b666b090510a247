# Programs that measure. None is installed.

add_library(wefft_bench_frame STATIC timing.c ranks.c ../cli/arguments.c ../cli/failure.c
                                     ../cli/spelling.c ../cli/transform.c)
target_include_directories(wefft_bench_frame PUBLIC ../cli)
target_link_libraries(wefft_bench_frame PUBLIC wefft OpenMP::OpenMP_C m)

add_executable(wefft_sweep sweep.c sweep_candidates.c)
target_link_libraries(wefft_sweep PRIVATE wefft_bench_frame)

add_executable(wefft_cycle cycle.c)
target_link_libraries(wefft_cycle PRIVATE wefft_bench_frame)

# The comparison with other libraries. It links FFTW, which is under the GPL. The other peers are
# loaded on first use, so the programs start without them.
add_library(wefft_race STATIC race.c contender.c arrays.c boxes.c multiply.c report.c verifying.c
                              with_wefft.c with_copies.c mkl_common.c with_mkl.c with_mkl_cluster.c
                              with_ducc0.c)
target_link_libraries(wefft_race PUBLIC wefft_bench_frame wefft_known_field ${CMAKE_DL_LIBS})
target_sources(wefft_race PRIVATE terms.c term_ways.c)
add_executable(wefft_compare main.c draws.c summary.c)
target_link_libraries(wefft_compare PRIVATE wefft_race)

add_executable(wefft_solvers solvers.c solver_ways.c)
target_link_libraries(wefft_solvers PRIVATE wefft_race)

# Makes the files, one after another, the C string `name`. An edit to one configures again.
function(embed_text name)
    set_property(DIRECTORY APPEND PROPERTY CMAKE_CONFIGURE_DEPENDS ${ARGN})
    foreach(file IN LISTS ARGN)
        file(READ ${file} digits HEX)
        string(REGEX REPLACE "(..)" "0x\\1," part ${digits})
        string(APPEND letters ${part})
    endforeach()
    file(CONFIGURE OUTPUT ${name}.c CONTENT "const char @name@[] = {@letters@ 0};\n" @ONLY)
    target_sources(wefft_race PRIVATE ${CMAKE_CURRENT_BINARY_DIR}/${name}.c)
endfunction()

embed_text(known_field_kernel ../cli/known_field_values.h known_line.h kernels/known_field.cu)
embed_text(multiply_kernel kernels/multiply.cu)
embed_text(resize_spectrum_kernel kernels/resize_spectrum.cu)
embed_text(terms_kernel kernels/terms.cu)
embed_text(ducc0_glue with_ducc0.py)

# ducc0 runs in the shared library of the Python that is found here.
find_package(Python3 QUIET COMPONENTS Interpreter OPTIONAL_COMPONENTS Development.Embed)
set(python_library libpython3.so)
if(Python3_FOUND)
    set(python_library libpython${Python3_VERSION_MAJOR}.${Python3_VERSION_MINOR}.so.1.0)
endif()
target_compile_definitions(wefft_race PRIVATE PYTHON_LIBRARY="${python_library}"
                                              PYTHON_PROGRAM="${Python3_EXECUTABLE}")
set_property(TARGET wefft_compare APPEND PROPERTY BUILD_RPATH ${Python3_RUNTIME_LIBRARY_DIRS})

# Sets `result` to the libraries, or to nothing unless all of them and the header are found.
function(find_peer result header)
    set(${result} "" PARENT_SCOPE)
    string(MAKE_C_IDENTIFIER "WEFFT_BENCH_${header}" folder)
    find_path(${folder} ${header})
    foreach(name IN LISTS ARGN)
        find_library(WEFFT_BENCH_${name} ${name})
        if(NOT WEFFT_BENCH_${name} OR NOT ${folder})
            return()
        endif()
        list(APPEND libraries ${WEFFT_BENCH_${name}})
    endforeach()
    target_include_directories(wefft_race SYSTEM PRIVATE ${${folder}})
    set(${result} ${libraries} PARENT_SCOPE)
endfunction()

find_peer(fftw fftw3.h fftw3_omp fftw3f_omp fftw3 fftw3f)
find_peer(fftw_mpi fftw3-mpi.h fftw3_mpi fftw3f_mpi)

# An FFTW-MPI built for the other family of MPIs links, and then crashes.
if(fftw_mpi)
    include(CheckSymbolExists)
    set(CMAKE_REQUIRED_LIBRARIES MPI::MPI_C)
    check_symbol_exists(OPEN_MPI mpi.h WEFFT_BENCH_OPEN_MPI)
    file(STRINGS ${WEFFT_BENCH_fftw3_mpi} needs_open_mpi REGEX "ompi_mpi_" LIMIT_COUNT 1)
    if((needs_open_mpi AND NOT WEFFT_BENCH_OPEN_MPI) OR (WEFFT_BENCH_OPEN_MPI AND NOT needs_open_mpi))
        set(fftw_mpi "")
    endif()
endif()

set(peers "")
if(fftw AND fftw_mpi)
    list(APPEND peers fftw-mpi)
    target_sources(wefft_race PRIVATE with_fftw_mpi.c)
    target_compile_definitions(wefft_race PRIVATE HAVE_FFTW_MPI)
    add_dependencies(wefft_compare wefft_fftw)
    target_link_libraries(wefft_race PRIVATE ${fftw_mpi})
endif()
if(fftw)
    list(APPEND peers fftw-threads)
    target_sources(wefft_race PRIVATE fftw_common.c fftw_layer.c with_fftw_threads.c)
    target_compile_definitions(wefft_race PRIVATE HAVE_FFTW)
    target_link_libraries(wefft_race PRIVATE ${fftw})
endif()

get_target_property(definitions wefft_objects COMPILE_DEFINITIONS)
if("WF_HAVE_CUDA=1" IN_LIST definitions)
    list(APPEND peers cufft)
    target_sources(wefft_race PRIVATE device.c with_cufft.c)
    target_compile_definitions(wefft_race PRIVATE HAVE_CUDA)
    target_include_directories(wefft_race SYSTEM PRIVATE ${WEFFT_CUDA_INCLUDE_DIR})
    target_link_directories(wefft_race INTERFACE ${WEFFT_CUDA_INCLUDE_DIR}/../lib64
                                                 ${WEFFT_CUDA_INCLUDE_DIR}/../lib)
else()
    target_sources(wefft_race PRIVATE device_missing.c)
endif()

message(STATUS "Peers in the comparison: ${peers}; mkl and ducc0 are sought at run time")
set_property(TARGET wefft_compare PROPERTY PEERS "${peers}")
