# quadsparse, the sparse library. It builds by itself too: cmake -S solver -B build
cmake_minimum_required(VERSION 3.18)
project(quadsparse VERSION 0.1.0 LANGUAGES C)
include(Toolchain.cmake)
include(Fortran.cmake)
include(GNUInstallDirs)
include(CMakePackageConfigHelpers)

find_package(OpenMP REQUIRED COMPONENTS C)
find_package(Threads REQUIRED)

# One compilation serves the archive that programs in this tree link and the installed library.
file(GLOB_RECURSE sources CONFIGURE_DEPENDS src/*.c)
add_library(quadsparse_objects OBJECT ${sources})
set_target_properties(quadsparse_objects PROPERTIES POSITION_INDEPENDENT_CODE ON
                      C_VISIBILITY_PRESET hidden CUDA_VISIBILITY_PRESET hidden)
target_include_directories(quadsparse_objects PUBLIC include PRIVATE src)
target_link_libraries(quadsparse_objects PUBLIC OpenMP::OpenMP_C m PRIVATE Threads::Threads)
if(WITH_CUDA)
  file(GLOB_RECURSE cuda_sources CONFIGURE_DEPENDS ../cuda/solver/*.cu)
  target_sources(quadsparse_objects PRIVATE ${cuda_sources})
  target_include_directories(quadsparse_objects PRIVATE ../cuda)
  target_compile_definitions(quadsparse_objects PUBLIC QS_WITH_CUDA)
  target_link_libraries(quadsparse_objects PRIVATE CUDA::cusparse)
endif()

add_library(quadsparse STATIC)
target_link_libraries(quadsparse PUBLIC quadsparse_objects)

set(exports ${CMAKE_CURRENT_SOURCE_DIR}/package/exports.map)
add_library(quadsparse_shared SHARED)
target_link_libraries(quadsparse_shared PRIVATE quadsparse_objects)
target_link_options(quadsparse_shared PRIVATE LINKER:--version-script=${exports})
target_include_directories(quadsparse_shared INTERFACE
                           $<BUILD_INTERFACE:${CMAKE_CURRENT_SOURCE_DIR}/include>
                           $<INSTALL_INTERFACE:${CMAKE_INSTALL_INCLUDEDIR}>)
set_target_properties(quadsparse_shared PROPERTIES
                      OUTPUT_NAME quadsparse EXPORT_NAME quadsparse LINK_DEPENDS ${exports}
                      VERSION ${PROJECT_VERSION}
                      SOVERSION ${PROJECT_VERSION_MAJOR}.${PROJECT_VERSION_MINOR}
                      INSTALL_RPATH_USE_LINK_PATH ON)

# blas_sparse.h and rsb.h have a folder of their own, so that they hide librsb's only on request.
add_library(quadsparse_blas INTERFACE)
target_link_libraries(quadsparse_blas INTERFACE quadsparse_shared)
target_include_directories(quadsparse_blas INTERFACE
                           $<BUILD_INTERFACE:${CMAKE_CURRENT_SOURCE_DIR}/include/quadsparse/blas>
                           $<INSTALL_INTERFACE:${CMAKE_INSTALL_INCLUDEDIR}/quadsparse/blas>)
set_target_properties(quadsparse_blas PROPERTIES EXPORT_NAME blas)

add_subdirectory(fortran)

# The package files find the rest from their own place, so an installed tree can be moved.
set(CMAKE_INSTALL_DEFAULT_COMPONENT_NAME quadsparse)
set(cmake_folder ${CMAKE_INSTALL_LIBDIR}/cmake/quadsparse)
file(RELATIVE_PATH pc_to_headers ${CMAKE_INSTALL_FULL_LIBDIR}/pkgconfig
     ${CMAKE_INSTALL_FULL_INCLUDEDIR})
foreach(name quadsparse quadsparse-blas)
  configure_file(package/${name}.pc.in ${name}.pc @ONLY)
  install(FILES ${CMAKE_CURRENT_BINARY_DIR}/${name}.pc
          DESTINATION ${CMAKE_INSTALL_LIBDIR}/pkgconfig)
endforeach()
write_basic_package_version_file(quadsparse-config-version.cmake COMPATIBILITY SameMinorVersion)
install(FILES ${CMAKE_CURRENT_BINARY_DIR}/quadsparse-config-version.cmake
        DESTINATION ${cmake_folder})
install(TARGETS quadsparse_shared quadsparse_blas ${fortran_target} EXPORT quadsparse)
install(EXPORT quadsparse NAMESPACE quadsparse:: FILE quadsparse-config.cmake
        DESTINATION ${cmake_folder})
install(DIRECTORY include/ TYPE INCLUDE)
