# A Fortran compiler, if there is one. Only the Sparse BLAS's Fortran 95 module needs it.
include_guard(GLOBAL)

set(USE_FORTRAN AUTO CACHE STRING "Compile the Fortran 95 module: AUTO, ON or OFF")
set(WITH_FORTRAN OFF)
if(USE_FORTRAN AND NOT SKBUILD)
  include(CheckLanguage)
  if(NOT CMAKE_Fortran_COMPILER) # one may have been installed since the last look
    unset(CMAKE_Fortran_COMPILER CACHE)
  endif()
  check_language(Fortran)
  if(CMAKE_Fortran_COMPILER)
    enable_language(Fortran)
    set(WITH_FORTRAN ON)
  elseif(NOT USE_FORTRAN STREQUAL "AUTO")
    message(FATAL_ERROR "USE_FORTRAN is on, but there is no working Fortran compiler")
  endif()
endif()
