# The Python package's extension module. Only pip builds it from here, with the library inside.
if(is_wheel)
    include(extension.cmake)
    target_link_libraries(wefft_python PRIVATE wefft::wefft)
    target_link_options(wefft_python PRIVATE LINKER:--exclude-libs,ALL)
    # An MPI outside the system's folders is found without LD_LIBRARY_PATH.
    set_target_properties(wefft_python PROPERTIES INSTALL_RPATH_USE_LINK_PATH ON)
    install(TARGETS wefft_python LIBRARY DESTINATION wefft)
    install(FILES dtfft.py DESTINATION .)
endif()
