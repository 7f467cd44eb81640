# The Sparse BLAS's Fortran sources, which are always installed, and their compiled modules. The
# folder `include` here is what a Fortran compiler gets to see.
set(folder ${CMAKE_CURRENT_BINARY_DIR}/include)
set(header ${PROJECT_SOURCE_DIR}/include/quadsparse/blas/blas_sparse.h)
set_property(DIRECTORY APPEND PROPERTY CMAKE_CONFIGURE_DEPENDS ${header} one_type.f90.in)

# The named constants are the C header's enums.
file(READ ${header} text)
string(REGEX MATCHALL "enum blas_[a-z_]+ {[^}]*}" enums "${text}")
string(REGEX REPLACE "enum blas_[a-z_]+ " "" enums "${enums}")
string(REGEX MATCHALL "blas_[a-z_]+( = [0-9]+)?" members "${enums}")
set(constants "")
foreach(member ${members})
  string(REGEX MATCH "^[a-z_]+" name "${member}")
  if(member MATCHES "[0-9]+")
    set(value ${CMAKE_MATCH_0})
  endif()
  string(APPEND constants "      INTEGER ${name}\n      PARAMETER (${name} = ${value})\n")
  math(EXPR value "${value} + 1")
endforeach()
file(CONFIGURE OUTPUT ${folder}/blas_namedconstants.h
     CONTENT "! The Sparse BLAS's named constants, for fixed or free form.\n@constants@" @ONLY)

file(READ one_type.f90.in template)
set(letters s d c z)
set(types "real(kind(1e0))" "real(kind(1d0))" "complex(kind(1e0))" "complex(kind(1d0))")
set(typed_modules "")
foreach(X TYPE IN ZIP_LISTS letters types)
  string(CONFIGURE "${template}" module @ONLY)
  string(APPEND typed_modules "${module}\n")
endforeach()
configure_file(blas_sparse.f90.in ${folder}/blas_sparse.f90 @ONLY)

target_include_directories(quadsparse_blas INTERFACE $<BUILD_INTERFACE:${folder}>)
install(DIRECTORY ${folder}/ DESTINATION ${CMAKE_INSTALL_INCLUDEDIR}/quadsparse/blas
        COMPONENT quadsparse)

# An archive, so that a C program takes nothing from it and needs no Fortran runtime.
if(WITH_FORTRAN)
  add_library(quadsparse_fortran STATIC ${folder}/blas_sparse.f90)
  target_link_libraries(quadsparse_fortran INTERFACE quadsparse_shared)
  set_target_properties(quadsparse_fortran PROPERTIES POSITION_INDEPENDENT_CODE ON
                        Fortran_MODULE_DIRECTORY ${folder} EXPORT_NAME fortran)
  target_compile_options(quadsparse_fortran PRIVATE $<$<Fortran_COMPILER_ID:GNU>:-Wall>)
  target_link_libraries(quadsparse_blas INTERFACE
                        $<$<LINK_LANGUAGE:Fortran>:$<TARGET_NAME:quadsparse_fortran>>)
  set(fortran_target quadsparse_fortran PARENT_SCOPE)
  set(fortran_flags "-L\${libdir} -lquadsparse_fortran" PARENT_SCOPE)
endif()
