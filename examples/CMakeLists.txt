add_executable(nas_ft nas_ft.c)
target_link_libraries(nas_ft PRIVATE wefft::wefft m)
