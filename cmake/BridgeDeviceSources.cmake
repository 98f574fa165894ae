# bridge_device_sources(<target> <source>... [OPTIONS <flag>...])
#
# Adds CUDA sources to a library or program, and links the toolkit's shared runtime. Unless the
# project has enabled the CUDA language, this does: with CoreX's clang++, or with the compiler that
# IXBRIDGE_DEVICE_COMPILER names. Configure stops if there is no compiler or no architecture, and
# says which.
#
# The sources are C++17, or C++20 if the target is. OPTIONS go to these sources alone; -rdc=true
# among them links the target's device code. Call it in the target's directory, after any rule that
# writes a source. docs/kernels.md has the rest.

include_guard(GLOBAL)
cmake_policy(VERSION 3.16...4.0)
include("${CMAKE_CURRENT_LIST_DIR}/detail/device/target.cmake")

function(bridge_device_sources target)
  cmake_parse_arguments(PARSE_ARGV 1 arg "" "" OPTIONS)
  _ixbridge_device_check_call("${target}" "${arg_UNPARSED_ARGUMENTS}")
  _ixbridge_device_toolchain()
  if(NOT device_reason STREQUAL "")
    message(FATAL_ERROR "The device code of ${target} cannot be compiled. ${device_reason}")
  endif()
  _ixbridge_device_target(options ${target} "${arg_OPTIONS}")
  set_property(TARGET ${target} PROPERTY _IXBRIDGE_HAS_DEVICE_SOURCES TRUE)

  foreach(file IN LISTS arg_UNPARSED_ARGUMENTS)
    _ixbridge_device_locate_source(source ${target} "${file}")
    target_sources(${target} PRIVATE "${source}")
    set_property(SOURCE "${source}" PROPERTY LANGUAGE CUDA)
    _ixbridge_device_source_options(${target} "${source}" "${options}")
  endforeach()
endfunction()

function(_ixbridge_device_locate_source out target file)
  get_filename_component(source "${file}" ABSOLUTE)
  if(NOT EXISTS "${source}")
    get_filename_component(source "${file}" ABSOLUTE BASE_DIR "${CMAKE_CURRENT_BINARY_DIR}")
  endif()
  get_source_file_property(is_generated "${source}" GENERATED)
  if(NOT is_generated AND (NOT EXISTS "${source}" OR IS_DIRECTORY "${source}"))
    message(FATAL_ERROR "The device source ${file} of ${target} does not exist, and no earlier "
                        "rule writes it.")
  endif()
  set(${out} "${source}" PARENT_SCOPE)
endfunction()

function(_ixbridge_device_check_call target sources)
  if(NOT TARGET "${target}")
    message(FATAL_ERROR "bridge_device_sources: '${target}' is not a target.")
  endif()
  get_target_property(type ${target} TYPE)
  get_target_property(imported ${target} IMPORTED)
  get_target_property(aliased ${target} ALIASED_TARGET)
  if(imported OR aliased OR NOT type MATCHES "^((STATIC|SHARED|MODULE|OBJECT)_LIBRARY|EXECUTABLE)$")
    message(FATAL_ERROR "bridge_device_sources: ${target} is not a static or shared library, "
                        "object library, module or program that this project builds.")
  endif()
  get_target_property(directory ${target} SOURCE_DIR)
  if(sources STREQUAL "")
    message(FATAL_ERROR "bridge_device_sources: give at least one source for ${target}.")
  elseif(NOT CMAKE_C_COMPILER_LOADED AND NOT CMAKE_CXX_COMPILER_LOADED)
    message(FATAL_ERROR "bridge_device_sources: enable C or CXX, which links ${target}.")
  elseif(DEFINED arg_OPTIONS AND NOT directory STREQUAL CMAKE_CURRENT_SOURCE_DIR)
    message(FATAL_ERROR "bridge_device_sources: call it in ${directory}, where ${target} is made. "
                        "Its sources would not get their options from here.")
  endif()
endfunction()
