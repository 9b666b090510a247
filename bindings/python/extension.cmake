# The target wefft_python, which is the module wefft._native. The includer links Wefft to it.
enable_language(CXX)
find_package(Python 3.10 REQUIRED COMPONENTS Interpreter Development.Module)
execute_process(COMMAND ${Python_EXECUTABLE} -m nanobind --cmake_dir
                OUTPUT_VARIABLE nanobind_ROOT OUTPUT_STRIP_TRAILING_WHITESPACE)
find_package(nanobind CONFIG REQUIRED)

nanobind_add_module(wefft_python NB_SUPPRESS_WARNINGS ${CMAKE_CURRENT_LIST_DIR}/native.cpp
                    ${CMAKE_CURRENT_LIST_DIR}/native_mpi.cpp)
target_compile_options(wefft_python PRIVATE -Wall -Wextra $<$<BOOL:${WEFFT_WERROR}>:-Werror>)
set_target_properties(wefft_python PROPERTIES OUTPUT_NAME _native)

# The module also exports dtfft.h, which wefft.dtfft calls. Its config always has CUDA's fields.
include(${CMAKE_CURRENT_LIST_DIR}/../dtfft/sources.cmake)
set(DTFFT_WITH_CUDA ON)
add_library(wefft_python_dtfft OBJECT)
wefft_add_dtfft_sources(wefft_python_dtfft)
target_link_libraries(wefft_python_dtfft PRIVATE wefft::wefft)
target_sources(wefft_python PRIVATE $<TARGET_OBJECTS:wefft_python_dtfft>)
