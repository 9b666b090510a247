# wefft.hpp, under the warnings that a user may turn on.

include(CheckLanguage)
check_language(CXX)
if(NOT CMAKE_CXX_COMPILER)
    add_test(NAME cpp.classes COMMAND sh -c "echo 'skipped: no C++ compiler'; exit 77")
    set_tests_properties(cpp.classes PROPERTIES SKIP_RETURN_CODE 77)
    return()
endif()

enable_language(CXX)
add_executable(cpp_classes classes.cpp)
target_link_libraries(cpp_classes PRIVATE wefft::wefft)
set_target_properties(cpp_classes PROPERTIES CXX_STANDARD 17 CXX_EXTENSIONS OFF COMPILE_OPTIONS
                      "-O0;-Wall;-Wextra;-Wshadow;-Wconversion;-pedantic;-Werror")
foreach(ranks 1 3)
    wefft_add_mpi_test(NAME cpp.classes.${ranks} RANKS ${ranks} COMMAND cpp_classes)
endforeach()
