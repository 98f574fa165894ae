# ix_moe_bridge.so, ix_full_bridge_v2.so and ix_full_bridge.so, beside the package.

set(set_home "${CMAKE_CURRENT_SOURCE_DIR}/set_home.cmake")
include("${set_home}")

add_library(ixbridge_old_names OBJECT EXCLUDE_FROM_ALL functions.cpp module.c package.c)
target_link_libraries(ixbridge_old_names PRIVATE ixbridge_internal)
target_include_directories(ixbridge_old_names SYSTEM PRIVATE ${BridgeTorch_PYTHON_INCLUDE_DIRS})
target_compile_definitions(ixbridge_old_names PRIVATE "IXB_HOME_MARK=\"${IXB_HOME_MARK}\""
                                                      IXB_HOME_BYTES=${IXB_HOME_BYTES})
set_target_properties(
  ixbridge_old_names PROPERTIES POSITION_INDEPENDENT_CODE ON C_VISIBILITY_PRESET hidden
                                UNITY_BUILD ON)
# Then it needs nothing of the C++ runtime.
set_source_files_properties(functions.cpp PROPERTIES COMPILE_OPTIONS -fno-exceptions)

set(checks MANIFEST "${PROJECT_SOURCE_DIR}/tools/bridgecheck/data/legacy-bridge.exports"
           PYTHON "${BridgeTorch_PYTHON_EXECUTABLE}")
# The three files hold the same code, and each import of torch takes seconds.
set(checks_ix_moe_bridge IMPORT ${build_only})
foreach(name IN ITEMS ix_moe_bridge ix_full_bridge_v2 ix_full_bridge)
  set(target ixbridge_as_${name})
  add_library(${target} MODULE "$<TARGET_OBJECTS:ixbridge_old_names>")
  target_link_libraries(${target} PRIVATE ${CMAKE_DL_LIBS})
  add_dependencies(${target} ixbridge_python)
  set_target_properties(
    ${target}
    PROPERTIES OUTPUT_NAME ${name}
               PREFIX ""
               LINKER_LANGUAGE C
               SKIP_BUILD_RPATH ON
               INSTALL_RPATH ""
               LIBRARY_OUTPUT_DIRECTORY "$<1:${built}>")
  get_filename_component(prebuilt "${IXB_PREBUILT_MODULE}/../../${name}.so" ABSOLUTE)
  if(IXB_PREBUILT_MODULE AND EXISTS "${prebuilt}")
    _ixbridge_use_prebuilt(${target} "${prebuilt}")
  endif()
  add_custom_command(TARGET ${target} POST_BUILD
                     COMMAND "${CMAKE_COMMAND}" "-Dfile=$<TARGET_FILE:${target}>"
                             "-Dfolder=${built}" -P "${set_home}"
                     COMMENT "Telling ${name}.so where the package is" VERBATIM)
  bridge_verify(${target} ${checks} ${checks_${name}})
  if(NOT IXBRIDGE_INSTALL)
    continue()
  endif()
  bridge_verify(${target} ${checks} INSTALL_DESTINATION "${site}" COMPONENT python)
  install(TARGETS ${target} LIBRARY DESTINATION "${site}" COMPONENT python)
  install(CODE "include([==[${set_home}]==])
                _ixbridge_set_installed_home([==[${site}]==] ${name}.so \"${SKBUILD}\")"
          COMPONENT python)
endforeach()
