# bridge_select(<target> TABLE <file> [LIBRARIES <imported target, file or name>...]
#               [<any other argument of check_bridge_symbols() but SYMBOL>...])
#
# For each feature of the table, adds the first usable source to the target:
#
#   attention:
#     new_api.cpp | void | vendor::attention(at::Tensor&, long)
#     portable.cpp
#
# A source is usable if its prototype passes check_bridge_symbols(), or if it has none. Sources are
# relative to the table. A feature with no usable source stops configure, with each one's reason.
# The probe has the target's own definitions, options and include directories. A .cu source also
# needs a device compiler, and goes to bridge_device_sources().
#
#   <target>_<feature>       a variable: the picked source; -D<TARGET>_<FEATURE>=<source> forces one
#   <target>_prototypes.h    on the target's include path: HEADERS, PRELUDE, the picked prototypes
#   <target>-report.json     in the current build folder
#
# The target gets the include directories, definitions and options that were probed with, and links
# LIBRARIES if a picked source has a prototype. docs/cmake.md has the details.

include_guard(GLOBAL)
cmake_policy(VERSION 3.16...4.0)
include("${CMAKE_CURRENT_LIST_DIR}/BridgeDeviceSources.cmake")
include("${CMAKE_CURRENT_LIST_DIR}/detail/device/uncompiled.cmake")
include("${CMAKE_CURRENT_LIST_DIR}/detail/planner.cmake")
include("${CMAKE_CURRENT_LIST_DIR}/detail/select_again.cmake")

function(bridge_select target)
  _ixbridge_probe_keywords(lists)
  cmake_parse_arguments(PARSE_ARGV 1 arg QUIET "TABLE;LANGUAGE;PRELUDE;SYSROOT" "${lists}")
  _ixbridge_select_check_call("${target}" "${arg_TABLE}" "${arg_UNPARSED_ARGUMENTS}" "${ARGN}")
  get_filename_component(table "${arg_TABLE}" ABSOLUTE)
  string(TOUPPER "${target}_" prefix)
  _ixbridge_begin_plan("${table}" "${prefix}")
  _ixbridge_plan(${target} list)

  _ixbridge_probe_sysroot(root "${arg_SYSROOT}" "${ARGV}")
  set(forwarded "")
  foreach(keyword LANGUAGE SYSROOT ${lists})
    if(DEFINED arg_${keyword})
      list(APPEND forwarded ${keyword} "${arg_${keyword}}")
    endif()
  endforeach()
  _ixbridge_select_probe(${target} "${arg_PRELUDE}" ${forwarded})
  foreach(feature IN LISTS IXB_OPERATORS)
    string(TOUPPER "${prefix}${feature}" variable)
    _ixbridge_fact(setting ${variable} "${${variable}}")
  endforeach()

  _ixbridge_probe_includes(includes ${arg_HEADERS})
  set(headers "${CMAKE_CURRENT_BINARY_DIR}/${target}_selected")
  _ixbridge_select_outputs(${target} "${headers}" "${arg_LANGUAGE}" "${includes}${arg_PRELUDE}\n")
  _ixbridge_plan(${target} select)
  if(NOT arg_QUIET)
    message(STATUS "${IXB_SUMMARY}")
  endif()

  get_filename_component(folder "${table}" DIRECTORY)
  _ixbridge_select_add_sources(probed ${target} "${folder}")
  target_include_directories(${target} PRIVATE "${headers}" ${arg_INCLUDE_DIRECTORIES})
  target_compile_definitions(${target} PRIVATE ${arg_COMPILE_DEFINITIONS})
  target_compile_options(${target} PRIVATE ${arg_COMPILE_OPTIONS})
  if(NOT probed STREQUAL "")
    _ixbridge_probe_place(libraries unused "${root}" "${arg_LIBRARIES}"
                          "${arg_RUNTIME_DIRECTORIES}")
    target_link_libraries(${target} PRIVATE ${libraries})
    target_link_options(${target} PRIVATE ${arg_LINK_OPTIONS})
    _ixbridge_select_again_later(${target} "${folder}" "${probed}" "${arg_PRELUDE}" ${forwarded})
  endif()
  foreach(feature IN LISTS IXB_OPERATORS)
    set(${target}_${feature} "${IXB_${IXB_${feature}_PICK}_SOURCE}" PARENT_SCOPE)
  endforeach()
endfunction()

# _ixbridge_select_probe(<target> <prelude> <argument of check_bridge_symbols>...)
function(_ixbridge_select_probe target prelude)
  set(candidates "")
  foreach(id IN LISTS IXB_CANDIDATES)
    if(IXB_${id}_SOURCE MATCHES "\\.cu$" AND NOT DEFINED device_reason)
      _ixbridge_device_toolchain()
    endif()
    if(IXB_${id}_SOURCE MATCHES "\\.cu$" AND NOT device_reason STREQUAL "")
      _ixbridge_answer("Device code cannot be compiled. ${device_reason}" ${id})
    else()
      list(APPEND candidates ${id})
    endif()
  endforeach()
  set(arguments ${ARGN})
  if(LIBRARIES IN_LIST arguments)
    _ixbridge_probe_like_target(settings unused ${target})
    list(APPEND arguments LIBRARIES ${settings})
  endif()
  _ixbridge_probe_candidates("" "${candidates}" "${prelude}" ${arguments})
endfunction()

# Adds the picked sources, and sets <out> to those candidates that have a prototype.
function(_ixbridge_select_add_sources out target folder)
  set(probed "")
  foreach(id IN LISTS IXB_COMPILED)
    get_filename_component(source "${IXB_${id}_SOURCE}" ABSOLUTE BASE_DIR "${folder}")
    if(source MATCHES "\\.cu$")
      bridge_device_sources(${target} "${source}")
    else()
      target_sources(${target} PRIVATE "${source}")
    endif()
    if(NOT IXB_${id}_FUNCTION STREQUAL "")
      list(APPEND probed ${id})
    endif()
  endforeach()
  _ixbridge_forbid_cuda_sources(${target} "Add it with bridge_device_sources().")
  set(${out} "${probed}" PARENT_SCOPE)
endfunction()

function(_ixbridge_select_outputs target headers language preamble)
  set(report "${CMAKE_CURRENT_BINARY_DIR}/${target}-report.json")
  _ixbridge_fact(preamble "${preamble}")
  _ixbridge_fact(language "${language}")
  _ixbridge_fact(header-file "${headers}/${target}_prototypes.h")
  _ixbridge_fact(report-file "${report}")
  _ixbridge_fact(above "Sources of ${target}")
  _ixbridge_fact(last "  The same, as JSON: ${report}")
endfunction()

function(_ixbridge_select_check_call target table unknown arguments)
  if(NOT TARGET "${target}")
    message(FATAL_ERROR "bridge_select: '${target}' is not a target. Add it first, with no sources "
                        "if the table gives them all.")
  endif()
  get_target_property(type ${target} TYPE)
  get_target_property(imported ${target} IMPORTED)
  get_target_property(aliased ${target} ALIASED_TARGET)
  if(imported OR aliased OR type MATCHES "^(INTERFACE_LIBRARY|UTILITY)$")
    message(FATAL_ERROR "bridge_select: ${target} is not a target that this project compiles.")
  elseif(SYMBOL IN_LIST arguments)
    message(FATAL_ERROR "bridge_select: it takes no SYMBOL; the table names the symbols.")
  elseif(NOT unknown STREQUAL "")
    message(FATAL_ERROR "bridge_select: unknown arguments: ${unknown}")
  elseif(table STREQUAL "")
    message(FATAL_ERROR "bridge_select: TABLE needs a file.")
  endif()
  get_target_property(earlier ${target} IXBRIDGE_TABLE)
  if(earlier)
    message(FATAL_ERROR "bridge_select: ${target} has the table ${earlier} already. Put all of its "
                        "features in that one, or give the others an OBJECT library.")
  endif()
  set_target_properties(${target} PROPERTIES IXBRIDGE_TABLE "${table}")
endfunction()
