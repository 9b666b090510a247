# What is installed. No installed file names the prefix, so the whole tree can be moved.
include(GNUInstallDirs)
include(CMakePackageConfigHelpers)

# `make install` builds this target and nothing else.
add_custom_target(wefft_installed)

# Lets an installed target find Wefft's libraries, and an MPI outside the system's folders, without
# LD_LIBRARY_PATH.
function(wefft_prepare_to_install target folder)
    file(RELATIVE_PATH to_libraries ${folder} ${CMAKE_INSTALL_FULL_LIBDIR})
    set_property(TARGET ${target} APPEND PROPERTY INSTALL_RPATH "$ORIGIN/${to_libraries}")
    set_property(TARGET ${target} PROPERTY INSTALL_RPATH_USE_LINK_PATH ON)
    add_dependencies(wefft_installed ${target})
endfunction()

# wefft_install_library(target NAME name PACKAGE cmake-package HEADERS folder DESCRIPTION text
#                       [REQUIRES name] [CFLAGS flag...] [LIBS flag...] [PRIVATE_LIBS flag...])
# Installs the library, NAME-targets.cmake and NAME.pc.
function(wefft_install_library target)
    cmake_parse_arguments(PARSE_ARGV 1 library "" "NAME;PACKAGE;HEADERS;DESCRIPTION;REQUIRES"
                          "CFLAGS;LIBS;PRIVATE_LIBS")
    wefft_prepare_to_install(${target} ${CMAKE_INSTALL_FULL_LIBDIR})
    set_target_properties(${target} PROPERTIES VERSION ${PROJECT_VERSION}
                                               SOVERSION ${WEFFT_SOVERSION})
    install(TARGETS ${target} EXPORT ${library_NAME}
            PUBLIC_HEADER DESTINATION ${library_HEADERS}
            INCLUDES DESTINATION ${library_HEADERS})
    install(EXPORT ${library_NAME} NAMESPACE wefft:: FILE ${library_NAME}-targets.cmake
            DESTINATION ${CMAKE_INSTALL_LIBDIR}/cmake/${library_PACKAGE})

    get_filename_component(headers ${library_HEADERS} ABSOLUTE BASE_DIR ${CMAKE_INSTALL_PREFIX})
    file(RELATIVE_PATH pkgconfig_to_headers ${CMAKE_INSTALL_FULL_LIBDIR}/pkgconfig ${headers})
    if(NOT BUILD_SHARED_LIBS) # with only an archive to link, --static must not be needed
        list(APPEND library_LIBS ${library_PRIVATE_LIBS})
        set(library_PRIVATE_LIBS "")
    endif()
    foreach(flags library_CFLAGS library_LIBS library_PRIVATE_LIBS)
        list(JOIN ${flags} " " ${flags})
    endforeach()
    configure_file(cmake/library.pc.in ${library_NAME}.pc.in @ONLY)
    file(GENERATE OUTPUT ${library_NAME}.pc INPUT ${PROJECT_BINARY_DIR}/${library_NAME}.pc.in)
    install(FILES ${PROJECT_BINARY_DIR}/${library_NAME}.pc
            DESTINATION ${CMAKE_INSTALL_LIBDIR}/pkgconfig)
endfunction()

function(wefft_install_cmake_package name)
    configure_file(cmake/${name}-config.cmake.in ${name}-config.cmake @ONLY)
    write_basic_package_version_file(${name}-config-version.cmake
                                     COMPATIBILITY ${WEFFT_COMPATIBILITY})
    install(FILES ${PROJECT_BINARY_DIR}/${name}-config.cmake
                  ${PROJECT_BINARY_DIR}/${name}-config-version.cmake
            DESTINATION ${CMAKE_INSTALL_LIBDIR}/cmake/${name})
endfunction()

# MPIs differ in their binary interface, so the .pc files carry the flags of the one built against.
list(TRANSFORM MPI_C_INCLUDE_DIRS PREPEND -I OUTPUT_VARIABLE mpi_cflags)
list(TRANSFORM WEFFT_PRIVATE_LIBRARIES REPLACE "^([^-/].*)" "-l\\1" OUTPUT_VARIABLE private_libs)
wefft_install_library(wefft NAME wefft PACKAGE wefft HEADERS ${CMAKE_INSTALL_INCLUDEDIR}
    DESCRIPTION "Distributed FFTs and transposes on CPUs and NVIDIA GPUs, over MPI"
    CFLAGS ${mpi_cflags} -DOMPI_SKIP_MPICXX -DMPICH_SKIP_MPICXX
    LIBS ${MPI_C_LINK_FLAGS} ${MPI_C_LIBRARIES}
    PRIVATE_LIBS ${private_libs})
install(FILES include/wefft.h include/wefft.hpp TYPE INCLUDE)
install(FILES LICENSE DESTINATION ${CMAKE_INSTALL_DATAROOTDIR}/doc/wefft)

if(TARGET wefft_command)
    wefft_prepare_to_install(wefft_command ${CMAKE_INSTALL_FULL_BINDIR})
    install(TARGETS wefft_command)
endif()

# The module has a folder of its own, since pkg-config drops -I/usr/include and Fortran needs it.
if(TARGET wefft_fortran)
    find_package(MPI REQUIRED QUIET COMPONENTS Fortran)
    set(mpi_fflags ${MPI_Fortran_INCLUDE_DIRS} ${MPI_Fortran_MODULE_DIR})
    list(REMOVE_DUPLICATES mpi_fflags)
    list(TRANSFORM mpi_fflags PREPEND -I)
    set(module_folder ${CMAKE_INSTALL_INCLUDEDIR}/wefft-fortran)
    wefft_install_library(wefft_fortran NAME wefft-fortran PACKAGE wefft HEADERS ${module_folder}
        DESCRIPTION "Wefft's Fortran module"
        REQUIRES "wefft = ${PROJECT_VERSION}"
        CFLAGS ${mpi_fflags}
        LIBS ${MPI_Fortran_LINK_FLAGS} ${MPI_Fortran_LIBRARIES})
    install(DIRECTORY $<TARGET_PROPERTY:wefft_fortran,Fortran_MODULE_DIRECTORY>/
            DESTINATION ${module_folder} FILES_MATCHING PATTERN "wefft*.mod")
endif()
wefft_install_cmake_package(wefft)

# These headers have one too, so that only a program that asks for them sees them. One package
# serves all languages, as dtFFT's one library does.
set(dtfft_folder ${CMAKE_INSTALL_INCLUDEDIR}/wefft-dtfft)
set(dtfft_fortran_flags "")
if(TARGET wefft_dtfft_fortran)
    wefft_install_library(wefft_dtfft_fortran NAME wefft-dtfft-fortran PACKAGE wefft-dtfft
        HEADERS ${dtfft_folder}
        DESCRIPTION "The Fortran module of wefft-dtfft"
        REQUIRES "wefft-dtfft = ${PROJECT_VERSION}")
    install(DIRECTORY $<TARGET_PROPERTY:wefft_dtfft_fortran,Fortran_MODULE_DIRECTORY>/
            DESTINATION ${dtfft_folder} FILES_MATCHING PATTERN "dtfft*.mod")
    set(dtfft_fortran_flags CFLAGS ${mpi_fflags} LIBS -lwefft_dtfft_fortran -lwefft_dtfft
                            ${MPI_Fortran_LINK_FLAGS} ${MPI_Fortran_LIBRARIES})
endif()
wefft_install_library(wefft_dtfft NAME wefft-dtfft PACKAGE wefft-dtfft HEADERS ${dtfft_folder}
    DESCRIPTION "The interfaces of dtFFT, served by Wefft"
    REQUIRES "wefft = ${PROJECT_VERSION}" ${dtfft_fortran_flags})
wefft_install_cmake_package(wefft-dtfft)

# find_package(dtfft) looks in this folder only when it is told to.
get_directory_property(DTFFT_WITH_CUDA DIRECTORY bindings/dtfft DEFINITION DTFFT_WITH_CUDA)
configure_file(cmake/dtfftConfig.cmake.in dtfft/dtfftConfig.cmake @ONLY)
write_basic_package_version_file(dtfft/dtfftConfigVersion.cmake VERSION 3.2.0
                                 COMPATIBILITY SameMajorVersion)
install(DIRECTORY ${PROJECT_BINARY_DIR}/dtfft/
        DESTINATION ${CMAKE_INSTALL_LIBDIR}/cmake/wefft-dtfft)

# It has no headers, since programs keep FFTW's, and it is shared even where libwefft is static.
wefft_install_library(wefft_fftw NAME wefft-fftw PACKAGE wefft-fftw
    HEADERS ${CMAKE_INSTALL_INCLUDEDIR}
    DESCRIPTION "The interface of FFTW-MPI, served by Wefft"
    CFLAGS ${mpi_cflags}
    LIBS ${MPI_C_LINK_FLAGS} ${MPI_C_LIBRARIES})
wefft_install_cmake_package(wefft-fftw)
