# Labels: "cuda" tests need a GPU and are skipped without one; "long" ones take minutes, and
# "accuracy" and "system" ones would under the sanitizers.
pkg_check_modules(cmocka REQUIRED IMPORTED_TARGET cmocka)
pkg_check_modules(muparser REQUIRED IMPORTED_TARGET muparser)
find_library(librsb rsb REQUIRED)
set(TEST_PYTHON /usr/bin/python3 CACHE FILEPATH "A Python with pytest, numpy and h5py")

set(backends cpu)
if(WITH_CUDA)
  list(APPEND backends cuda)
endif()

function(add_unit_program name)
  add_executable(test_${name} unit/test_${name}.c unit/support.c)
  target_link_libraries(test_${name} PRIVATE rsbflow_core PkgConfig::cmocka ${ARGN})
endfunction()

set(environment OMP_NUM_THREADS=1 RSBFLOW=$<TARGET_FILE:rsbflow>
    "LSAN_OPTIONS=print_suppressions=0:suppressions='${CMAKE_CURRENT_SOURCE_DIR}/leaks.supp'")

function(add_labelled_test name labels)
  add_test(NAME ${name} COMMAND ${ARGN} WORKING_DIRECTORY ${CMAKE_CURRENT_SOURCE_DIR})
  set_tests_properties(${name} PROPERTIES LABELS "${labels}" SKIP_RETURN_CODE 77
                       ENVIRONMENT "${environment}")
endfunction()

# A test for each file, so that CTest can share them out among the cores.
function(add_pytest_files folder backend labels)
  file(GLOB paths CONFIGURE_DEPENDS ${folder}/test_*.py)
  foreach(path ${paths})
    string(REGEX REPLACE ".*/test_(.*)\\.py" "\\1" name ${path})
    add_labelled_test(${folder}.${backend}.${name} "${backend};${labels}"
                      ${pytest} ${path} --backend ${backend} -m "not long" ${ARGN})
  endforeach()
endfunction()

add_unit_program(expression PkgConfig::muparser)
add_unit_program(matrix ${librsb})
add_unit_program(readers)
add_unit_program(cg)
add_unit_program(lattice)
add_unit_program(multigrid)

add_labelled_test(expression cpu test_expression)
add_labelled_test(readers cpu test_readers 2000)
add_labelled_test(readers.long "cpu;long" test_readers 200000)
set(pytest ${TEST_PYTHON} -B -m pytest -q -p no:cacheprovider)
add_pytest_files(system cpu system)
add_labelled_test(system.long "cpu;long" ${pytest} system -m long)
foreach(backend ${backends})
  foreach(name matrix cg lattice multigrid)
    add_labelled_test(${name}.${backend} ${backend} test_${name} ${backend})
  endforeach()
  add_labelled_test(multigrid.${backend}.long "${backend};long" test_multigrid ${backend} long)
  add_pytest_files(cli ${backend} cli)
  add_labelled_test(kernels.${backend} ${backend}
                    ${pytest} regression --backend ${backend} -k every_kernel)
  add_pytest_files(regression ${backend} accuracy -k "not every_kernel")
  add_labelled_test(regression.${backend}.long "${backend};long"
                    ${pytest} regression --backend ${backend} -m long)
endforeach()

add_subdirectory(library)
