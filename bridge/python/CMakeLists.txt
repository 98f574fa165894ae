# The ixbridge package: in python/ of the build folder, and as the install component `python`.

include(../torch/unit.cmake)

set(package_files __init__.py _native.pyi _torch_ops.py _vllm_call.py _vllm_functions.py py.typed
                  vllm.py)
set(plugin _ixbridge_plugin/__init__.py)
# vLLM finds its plugins by their metadata, which pip writes and any other install would lack.
set(plugin_metadata package/ixbridge_vllm-1.dist-info)

_ixbridge_glob(sources "${CMAKE_CURRENT_SOURCE_DIR}" *.cpp RELATIVE CONFIGURE_DEPENDS)
_ixbridge_torch_unit(ixbridge_binding BridgeTorch::python ${sources})

# Nothing compiles these two, so here is where a forgotten operator shows.
foreach(file _native.pyi _torch_ops.py)
  file(READ "package/ixbridge/${file}" text)
  foreach(op IN LISTS IXB_OPERATORS)
    if(NOT text MATCHES "\n(def ${op}\\(|    \"${op}\": )")
      message(FATAL_ERROR "bridge/python/package/ixbridge/${file} lacks the operator ${op}.")
    endif()
  endforeach()
endforeach()
list(TRANSFORM IXB_OPERATORS PREPEND "python:" OUTPUT_VARIABLE exports)
list(JOIN exports "\n" exports)
_ixbridge_write_file("${CMAKE_CURRENT_BINARY_DIR}/exports.txt" "PyInit__native\n${exports}\n")

set(built "${PROJECT_BINARY_DIR}/python")
# The library keeps stream_capture hidden, so the module has a copy of its own.
add_library(ixbridge_python MODULE "$<TARGET_OBJECTS:ixbridge_binding>" ../core/capture.c)
set_target_properties(ixbridge_python PROPERTIES C_VISIBILITY_PRESET hidden)
target_link_libraries(ixbridge_python PRIVATE ixbridge ixbridge_internal BridgeTorch::python
                                              ${CMAKE_DL_LIBS})
target_link_options(ixbridge_python PRIVATE LINKER:--disable-new-dtags)
set_target_properties(
  ixbridge_python
  PROPERTIES OUTPUT_NAME _native
             PREFIX ""
             SUFFIX "${BridgeTorch_PYTHON_EXT_SUFFIX}"
             LINKER_LANGUAGE CXX
             LIBRARY_OUTPUT_DIRECTORY "$<1:${built}/ixbridge>")

foreach(file IN LISTS package_files)
  configure_file("package/ixbridge/${file}" "${built}/ixbridge/${file}" COPYONLY)
endforeach()
configure_file(package/${plugin} "${built}/${plugin}" COPYONLY)
file(COPY ${plugin_metadata} DESTINATION "${built}")

if(SKBUILD)
  # A wheel carries all else in the package's folder, as pyproject.toml lays it out.
  set(site ".")
  set(run_path "$ORIGIN")
  install(FILES package/_ixbridge_commands.py DESTINATION . COMPONENT python)
  install(FILES "${PROJECT_BINARY_DIR}/bridge-report.json" DESTINATION ixbridge COMPONENT python)
  if(IXBRIDGE_BRIDGECHECK)
    get_filename_component(checker "${IXBRIDGE_BRIDGECHECK}" REALPATH)
    install(PROGRAMS "${checker}" DESTINATION "${CMAKE_INSTALL_BINDIR}" RENAME bridgecheck
            COMPONENT python)
  endif()
  set(build_only LIBRARY_DIRECTORIES "$<TARGET_FILE_DIR:ixbridge>")
else()
  set(IXBRIDGE_INSTALL_PYTHONDIR ""
      CACHE STRING "Where the Python package goes; <libdir>/python3.X/site-packages if empty")
  set(site "${IXBRIDGE_INSTALL_PYTHONDIR}")
  if(site STREQUAL "")
    string(REGEX MATCH "^[0-9]+[.][0-9]+" release "${BridgeTorch_PYTHON_VERSION}")
    set(site "${CMAKE_INSTALL_LIBDIR}/python${release}/site-packages")
  endif()
  get_filename_component(full_site "${site}" ABSOLUTE BASE_DIR "${CMAKE_INSTALL_PREFIX}")
  file(RELATIVE_PATH to_library "${full_site}/ixbridge" "${CMAKE_INSTALL_FULL_LIBDIR}")
  string(REGEX REPLACE "/$" "" to_library "${to_library}")
  # One file serves the build folder and the install. Were CMake to rewrite the run path, it would
  # pad the first one with an empty entry, which means the current folder.
  set(run_path "$ORIGIN/../../lib" "$ORIGIN/${to_library}")
  set(build_only "")
endif()
list(APPEND run_path ${IXB_RUNTIME_DIRS})
set_target_properties(ixbridge_python PROPERTIES BUILD_WITH_INSTALL_RPATH ON
                                                 INSTALL_RPATH "${run_path}")
if(IXB_PREBUILT_MODULE)
  set_target_properties(ixbridge_binding PROPERTIES EXCLUDE_FROM_ALL ON)
  _ixbridge_use_prebuilt(ixbridge_python "${IXB_PREBUILT_MODULE}")
endif()

set(checks MANIFEST "${CMAKE_CURRENT_BINARY_DIR}/exports.txt" IMPORT PROVIDED ${IXB_PROVIDED}
           PYTHON "${BridgeTorch_PYTHON_EXECUTABLE}")
bridge_verify(ixbridge_python ${checks} ${build_only})

if(IXBRIDGE_INSTALL)
  bridge_verify(ixbridge_python ${checks} INSTALL_DESTINATION "${site}/ixbridge" COMPONENT python)
  install(TARGETS ixbridge_python LIBRARY DESTINATION "${site}/ixbridge" COMPONENT python)
  list(TRANSFORM package_files PREPEND package/ixbridge/)
  install(FILES ${package_files} DESTINATION "${site}/ixbridge" COMPONENT python)
  install(FILES package/${plugin} DESTINATION "${site}/_ixbridge_plugin" COMPONENT python)
  if(NOT SKBUILD)
    install(DIRECTORY ${plugin_metadata} DESTINATION "${site}" COMPONENT python)
  endif()
endif()
add_subdirectory(old_names)
