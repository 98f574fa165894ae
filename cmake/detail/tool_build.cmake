# Configure cannot wait for a target, so it builds a tool that it needs as a project of its own
# (tools/CMakeLists.txt), in CMakeFiles/ixbridge/tools. That copy is unoptimised, for speed, unless
# flow/tools.cmake has asked for objects that the main build can link as well.

include_guard(GLOBAL)
include("${CMAKE_CURRENT_LIST_DIR}/find/remember.cmake")

# Fixes the values of these variables for the tools' project. Only the first call counts.
function(_ixbridge_tool_settings)
  get_property(settings GLOBAL PROPERTY _IXBRIDGE_TOOL_SETTINGS)
  if(NOT settings)
    foreach(name IN ITEMS CMAKE_MAKE_PROGRAM IXBRIDGE_BRIDGECHECK ${ARGN})
      if(DEFINED ${name})
        string(APPEND settings "set(${name} [==[${${name}}]==] CACHE STRING \"\")\n")
      endif()
    endforeach()
    set_property(GLOBAL PROPERTY _IXBRIDGE_TOOL_SETTINGS "${settings}")
  endif()
endfunction()

function(_ixbridge_build_tool out tool top)
  get_filename_component(top "${top}" ABSOLUTE)
  set(folder "${CMAKE_BINARY_DIR}/CMakeFiles/ixbridge/tools")
  set(${out} "${folder}/bin/${tool}" PARENT_SCOPE)
  set(CMAKE_BUILD_TYPE None)
  set(unwanted CMAKE_TOOLCHAIN_FILE MAKEFLAGS)
  if(CMAKE_CROSSCOMPILING)
    # The host's own compiler and libraries, whatever the environment says of the target's.
    list(APPEND unwanted CC CFLAGS CPPFLAGS LDFLAGS PKG_CONFIG PKG_CONFIG_PATH PKG_CONFIG_LIBDIR
         PKG_CONFIG_SYSROOT_DIR)
    _ixbridge_tool_settings(CMAKE_BUILD_TYPE)
  else()
    _ixbridge_tool_settings(CMAKE_BUILD_TYPE CMAKE_PREFIX_PATH CMAKE_C_COMPILER
                            CMAKE_C_COMPILER_ARG1)
  endif()
  list(TRANSFORM unwanted PREPEND --unset=)
  get_property(settings GLOBAL PROPERTY _IXBRIDGE_TOOL_SETTINGS)

  # What a killed or starved build left may look up to date, so only a finished one is kept.
  set(whole "the tools of ${top}, with ${settings}")
  _ixbridge_recall(is_whole "${whole}")
  if(NOT is_whole)
    file(REMOVE_RECURSE "${folder}")
  endif()
  _ixbridge_glob(sources "${top}" tools/*.cmake tools/CMakeLists.txt tools/common/* tools/plan/*
                 tools/bridgecheck/* bridge/candidates.txt bridge/core/profile_*.c bridge/core/*.h
                 bridge/include/*.h bridge/inputs/*.h cmake/detail/find/* RECURSE)
  list(FILTER sources INCLUDE REGEX "/[^.][^/]*[.](c|h|py|txt|cmake)$")
  list(APPEND sources "${top}/CMakeLists.txt") # The checker's version stands there.
  set_property(DIRECTORY APPEND PROPERTY CMAKE_CONFIGURE_DEPENDS ${sources})
  _ixbridge_recall(built "${tool} from ${sources}")
  if(built)
    return()
  endif()

  message(STATUS "Building ${tool}, which configure needs")
  _ixbridge_remember("${whole}" FALSE)
  _ixbridge_write_file("${folder}/settings.cmake" "${settings}")
  _ixbridge_run_tool_build(status "${top}" "${folder}" ${tool} ${unwanted})
  if(NOT status EQUAL 0)
    message(FATAL_ERROR "${tool} did not build; the lines above say why. If this machine cannot "
                        "build it, set IXBRIDGE_BRIDGECHECK to a ready bridgecheck that has "
                        "ixbridge-plan beside it.")
  endif()
  _ixbridge_glob(files "${folder}" * RECURSE)
  _ixbridge_remember("${whole}" TRUE ${files} ${CMAKE_C_COMPILER})
  _ixbridge_remember("${tool} from ${sources}" TRUE ${sources} "${folder}/bin/${tool}")
endfunction()

# The last arguments are options for `cmake -E env`.
function(_ixbridge_run_tool_build out_status top folder tool)
  set(cmake "${CMAKE_COMMAND}" -E env ${ARGN} "${CMAKE_COMMAND}")
  string(REPLACE " Multi-Config" "" generator "${CMAKE_GENERATOR}")
  set(jobs "$ENV{CMAKE_BUILD_PARALLEL_LEVEL}")
  if(NOT jobs)
    cmake_host_system_information(RESULT jobs QUERY NUMBER_OF_LOGICAL_CORES)
  endif()
  execute_process(COMMAND ${cmake} -S "${top}/tools" -B "${folder}" -G "${generator}"
                          -C "${folder}/settings.cmake"
                  RESULT_VARIABLE status OUTPUT_VARIABLE log ERROR_VARIABLE log)
  if(status EQUAL 0)
    execute_process(COMMAND ${cmake} --build "${folder}" --target ${tool} --parallel ${jobs}
                    RESULT_VARIABLE status OUTPUT_VARIABLE log ERROR_VARIABLE log)
  endif()
  if(NOT status EQUAL 0 OR CMAKE_VERBOSE_MAKEFILE OR log MATCHES "warning:")
    message("${log}")
  endif()
  set(${out_status} "${status}" PARENT_SCOPE)
endfunction()
