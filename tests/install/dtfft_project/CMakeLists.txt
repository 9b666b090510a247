# A project written for dtFFT, which knows nothing of Wefft. WITH_FORTRAN adds its Fortran program.
cmake_minimum_required(VERSION 3.18)
project(dtfft_project LANGUAGES C CXX)
if(WITH_FORTRAN)
    enable_language(Fortran)
endif()

find_package(dtfft 3.0 REQUIRED)
if(NOT DTFFT_WITH_C_CXX_API OR DTFFT_WITH_MPI_MODULE)
    message(FATAL_ERROR "The package's variables are wrong")
endif()

add_executable(consumer consumer.cpp)
target_link_libraries(consumer PRIVATE dtfft)
if(MPI_Fortran_HAVE_F08_MODULE)
    add_executable(fortran_consumer consumer.F90)
    target_link_libraries(fortran_consumer PRIVATE dtfft)
endif()
