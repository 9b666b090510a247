foreach(name nas_ft channel_cosine channel_tridiagonal ewald free_space taylor_green)
    add_executable(${name} ${name}.c)
    target_link_libraries(${name} PRIVATE wefft::wefft m)
endforeach()

add_executable(taylor_green_single taylor_green.c)
target_compile_definitions(taylor_green_single PRIVATE SINGLE_PRECISION)
target_link_libraries(taylor_green_single PRIVATE wefft::wefft m)

if(TARGET wefft_fortran)
    add_executable(compact_pencils compact_pencils.f90)
    target_link_libraries(compact_pencils PRIVATE wefft::fortran)
    wefft_check_fortran(compact_pencils)
endif()
