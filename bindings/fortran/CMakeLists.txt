# The Fortran module, and the C shim under it.

set(lack "")
if(NOT WEFFT_WITH_FORTRAN)
    set(lack "WEFFT_WITH_FORTRAN is off")
elseif(NOT CMAKE_Fortran_COMPILER_LOADED)
    set(lack "no Fortran compiler was found")
else()
    find_package(MPI QUIET COMPONENTS Fortran)
    # Array descriptors differ between compilers, so the shim needs the Fortran compiler's header.
    find_file(WEFFT_FORTRAN_DESCRIPTORS ISO_Fortran_binding.h
              HINTS ${CMAKE_Fortran_IMPLICIT_INCLUDE_DIRECTORIES}
                    ${CMAKE_Fortran_IMPLICIT_LINK_DIRECTORIES}
              PATH_SUFFIXES include ../include ../include/flang
              DOC "The Fortran compiler's ISO_Fortran_binding.h")
    if(NOT MPI_Fortran_FOUND OR NOT MPI_Fortran_HAVE_F08_MODULE)
        set(lack "this MPI has no mpi_f08 for ${CMAKE_Fortran_COMPILER}")
    elseif(NOT WEFFT_FORTRAN_DESCRIPTORS)
        set(lack "set WEFFT_FORTRAN_DESCRIPTORS to the compiler's ISO_Fortran_binding.h")
    endif()
endif()
if(lack)
    message(STATUS "Fortran module: not built; ${lack}")
    return()
endif()
message(STATUS "Fortran module: built with ${CMAKE_Fortran_COMPILER}")

# For every target of the project that has Fortran sources.
function(wefft_check_fortran target)
    foreach(flag -std=f2018 -Wall -Wextra -fimplicit-none $<$<BOOL:${WEFFT_WERROR}>:-Werror>)
        target_compile_options(${target} PRIVATE $<$<COMPILE_LANG_AND_ID:Fortran,GNU>:${flag}>)
    endforeach()
endfunction()

# Fortran has no templates, so the procedures that take arrays are copied for each type and rank.
function(wefft_write_copies template)
    set_property(DIRECTORY APPEND PROPERTY CMAKE_CONFIGURE_DEPENDS ${template}.in)
    file(READ ${template}.in source)
    set(names f64 f32 c128 c64)
    set(elements "real(c_double)" "real(c_float)" "complex(c_double)" "complex(c_float)")
    set(partners "complex(c_double)" "complex(c_float)" "real(c_double)" "real(c_float)")
    set(copies "")
    foreach(name element partner IN ZIP_LISTS names elements partners)
        set(colons ":")
        foreach(rank IN LISTS ARGN)
            string(CONFIGURE "${source}" copy @ONLY)
            string(APPEND copies "${copy}\n")
            string(APPEND colons ", :")
        endforeach()
    endforeach()
    configure_file(${CMAKE_CURRENT_FUNCTION_LIST_DIR}/copies.in generated/${template} @ONLY)
endfunction()
wefft_write_copies(typed.inc any)
wefft_write_copies(typed_plan.inc any)
foreach(template ranked.inc ranked_plan.inc ranked_tile.inc)
    wefft_write_copies(${template} 1 2 3 4 5 6 7 8 9)
endforeach()
configure_file(version.inc.in generated/version.inc @ONLY)
configure_file(${WEFFT_FORTRAN_DESCRIPTORS} compiler/ISO_Fortran_binding.h COPYONLY)

add_library(wefft_fortran wefft.f90 arrays.c create.c faults.c files.c grids.c queries.c runs.c)
add_library(wefft::fortran ALIAS wefft_fortran)
wefft_check_fortran(wefft_fortran)
set_target_properties(wefft_fortran PROPERTIES
                      EXPORT_NAME fortran
                      Fortran_MODULE_DIRECTORY ${CMAKE_CURRENT_BINARY_DIR}/modules
                      C_VISIBILITY_PRESET hidden
                      POSITION_INDEPENDENT_CODE ON)
target_include_directories(wefft_fortran
                           PUBLIC $<BUILD_INTERFACE:${CMAKE_CURRENT_BINARY_DIR}/modules>
                           PRIVATE ${CMAKE_CURRENT_BINARY_DIR}/generated)
target_include_directories(wefft_fortran SYSTEM PRIVATE ${CMAKE_CURRENT_BINARY_DIR}/compiler)
# Threads call the module at once, so no local variable may be static.
target_compile_options(wefft_fortran PRIVATE $<$<COMPILE_LANG_AND_ID:Fortran,GNU>:-frecursive>)
target_link_libraries(wefft_fortran PUBLIC wefft MPI::MPI_Fortran)
