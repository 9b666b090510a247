# The Fortran module dtfft. It is a library of its own, so that C needs no Fortran run time.

# The enums are read from dtfft.h. Each but the errors is a derived type with two operators.
function(write_enums)
    set(header ${CMAKE_CURRENT_SOURCE_DIR}/../include/dtfft.h)
    set_property(DIRECTORY APPEND PROPERTY CMAKE_CONFIGURE_DEPENDS
                 ${header} enum_type.inc.in enum_operators.inc.in)
    file(READ ${header} text)
    file(READ enum_type.inc.in type_template)
    file(READ enum_operators.inc.in operators_template)
    string(REGEX MATCHALL "typedef enum {[^}]*} [a-z0-9_]+" enums "${text}")
    if(NOT DTFFT_WITH_CUDA)
        list(FILTER enums EXCLUDE REGEX "dtfft_platform_t$")
    endif()
    string(REGEX MATCHALL "DTFFT_VERSION_[A-Z]+ [0-9]+" integers "${text}")
    list(TRANSFORM integers REPLACE " " " = ")
    set(types "")
    set(operators "")
    foreach(enum IN LISTS enums)
        string(REGEX MATCH "[a-z0-9_]+$" type "${enum}")
        string(REGEX MATCHALL "DTFFT_[A-Z0-9_]+ = -?[0-9]+" members "${enum}")
        list(FILTER members EXCLUDE REGEX "COMPRESS|BACKEND_NONE")
        if(NOT DTFFT_WITH_CUDA)
            list(FILTER members EXCLUDE REGEX "BACKEND_(NCCL|CUFFTMP)")
        endif()
        if(type STREQUAL dtfft_error_t)
            list(APPEND integers ${members})
            continue()
        endif()
        list(TRANSFORM members REPLACE "^(.*) = (.*)$"
             "type(${type}), parameter, public :: \\1 = ${type}(\\2)")
        list(JOIN members "\n" constants)
        foreach(part type operators)
            string(CONFIGURE "${${part}_template}" ${part}_text @ONLY)
        endforeach()
        string(APPEND types "${type_text}\n")
        string(APPEND operators "${operators_text}\n")
    endforeach()
    list(TRANSFORM integers PREPEND "integer(int32), parameter, public :: ")
    list(JOIN integers "\n" integers)
    file(CONFIGURE OUTPUT generated/enum_types.inc CONTENT "${types}${integers}\n")
    file(CONFIGURE OUTPUT generated/enum_operators.inc CONTENT "${operators}")
endfunction()
write_enums()
wefft_write_copies(memory.inc any)
wefft_write_copies(memory_bindings.inc any)

add_library(wefft_dtfft_fortran dtfft.F90 dtfft_checks.f90 shim.c)
add_library(wefft::dtfft_fortran ALIAS wefft_dtfft_fortran)
wefft_check_fortran(wefft_dtfft_fortran)
set_target_properties(wefft_dtfft_fortran PROPERTIES
                      EXPORT_NAME dtfft_fortran
                      Fortran_MODULE_DIRECTORY ${CMAKE_CURRENT_BINARY_DIR}/modules
                      C_VISIBILITY_PRESET hidden
                      POSITION_INDEPENDENT_CODE ON)
target_include_directories(wefft_dtfft_fortran
                           PUBLIC $<BUILD_INTERFACE:${CMAKE_CURRENT_BINARY_DIR}/modules>
                           PRIVATE ${CMAKE_CURRENT_BINARY_DIR}/generated ..
                                   ${PROJECT_SOURCE_DIR}/include)
# DTFFT_CHECK puts its file's path on its line.
target_compile_options(wefft_dtfft_fortran
                       PRIVATE $<$<COMPILE_LANG_AND_ID:Fortran,GNU>:-frecursive>
                       INTERFACE $<$<COMPILE_LANG_AND_ID:Fortran,GNU>:-ffree-line-length-none>)
find_package(MPI REQUIRED QUIET COMPONENTS Fortran)
target_link_libraries(wefft_dtfft_fortran PUBLIC wefft_dtfft MPI::MPI_Fortran)
