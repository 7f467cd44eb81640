# The Python package: its modules, the two libraries, the headers that cffi reads, and the case that
# rsbflow.envs registers. pip installs it with the command. Any other build links it together in
# python/ under the build folder, for PYTHONPATH.
file(GLOB package_files CONFIGURE_DEPENDS python/rsbflow/*.py python/rsbflow/py.typed
     include/rsbflow.h solver/include/quadsparse/backend.h solver/include/quadsparse/matrix.h
     solver/include/quadsparse/cg.h configs/jet_cylinder.cfg)

if(SKBUILD)
  install(FILES ${package_files} DESTINATION rsbflow COMPONENT python)
  foreach(name rsbflow quadsparse)
    install(FILES $<TARGET_FILE:${name}_shared> RENAME lib${name}.so DESTINATION rsbflow
            COMPONENT python)
  endforeach()
  install(PROGRAMS $<TARGET_FILE:rsbflow> DESTINATION ${SKBUILD_SCRIPTS_DIR} COMPONENT python)
else()
  set(package ${PROJECT_BINARY_DIR}/python/rsbflow)
  file(REMOVE_RECURSE ${package})
  file(MAKE_DIRECTORY ${package})
  foreach(path ${package_files} ${PROJECT_BINARY_DIR}/librsbflow.so
          ${PROJECT_BINARY_DIR}/solver/libquadsparse.so)
    get_filename_component(name ${path} NAME)
    file(CREATE_LINK ${path} ${package}/${name} SYMBOLIC)
  endforeach()
endif()
