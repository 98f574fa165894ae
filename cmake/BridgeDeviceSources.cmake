# bridge_device_sources(<target> <source>... [OPTIONS <flag>...])
#
# Compiles CUDA sources into a library or program with CoreX's clang++, or with the compiler that
# IXBRIDGE_DEVICE_COMPILER names, for IXBRIDGE_ARCH or else this machine's cards. It links the
# toolkit's runtime. Configure stops if there is no compiler or no architecture, and says which.
#
# The sources get the target's include folders and definitions, with those of what it links, and are
# C++17, or C++20 if the target is. OPTIONS go to the device compiler as they stand.
#
# Call it in the target's directory, after any rule that writes a source or a header.
# docs/kernels.md has the rest.

include_guard(GLOBAL)
cmake_policy(VERSION 3.16...4.0)
include("${CMAKE_CURRENT_LIST_DIR}/detail/device/objects.cmake")
include("${CMAKE_CURRENT_LIST_DIR}/detail/device/toolchain.cmake")

function(bridge_device_sources target)
  cmake_parse_arguments(PARSE_ARGV 1 arg "" "" OPTIONS)
  _ixbridge_device_check_call("${target}" "${arg_UNPARSED_ARGUMENTS}")
  _ixbridge_device_toolchain()
  _ixbridge_add_device_sources(${target} "${arg_UNPARSED_ARGUMENTS}" "${arg_OPTIONS}")
endfunction()

# With the caller's device_* toolchain.
function(_ixbridge_add_device_sources target sources options)
  if(NOT device_reason STREQUAL "")
    message(FATAL_ERROR "The device code of ${target} cannot be compiled. ${device_reason}")
  endif()

  if(NOT options MATCHES "(^|;)--?std[=;]")
    set(features "$<TARGET_PROPERTY:${target},COMPILE_FEATURES>")
    set(levels "${features}$<SEMICOLON>cxx_std_$<TARGET_PROPERTY:${target},CXX_STANDARD>")
    list(PREPEND options "-std=c++$<IF:$<BOOL:$<FILTER:${levels},INCLUDE,^cxx_std_2>>,20,17>")
  endif()
  _ixbridge_device_objects(${target} "${sources}" "${options}")

  _ixbridge_link_privately(${target} ${device_toolkit}cudart)
  if(NOT CMAKE_CXX_COMPILER_LOADED)
    _ixbridge_device_link_cxx_runtime(${target})
  endif()
endfunction()

function(_ixbridge_device_check_call target sources)
  if(NOT TARGET "${target}")
    message(FATAL_ERROR "bridge_device_sources: '${target}' is not a target.")
  endif()
  get_target_property(type ${target} TYPE)
  get_target_property(imported ${target} IMPORTED)
  get_target_property(aliased ${target} ALIASED_TARGET)
  if(imported OR aliased OR NOT type MATCHES "^((STATIC|SHARED|MODULE)_LIBRARY|EXECUTABLE)$")
    message(FATAL_ERROR "bridge_device_sources: ${target} is not a static or shared library, "
                        "module or program that this project builds.")
  elseif(sources STREQUAL "")
    message(FATAL_ERROR "bridge_device_sources: give at least one source for ${target}.")
  elseif(NOT CMAKE_C_COMPILER_LOADED AND NOT CMAKE_CXX_COMPILER_LOADED)
    message(FATAL_ERROR "bridge_device_sources: enable C or CXX, which links ${target}.")
  endif()
endfunction()

# A C compiler links no C++ runtime, which the sources' host code may need.
function(_ixbridge_device_link_cxx_runtime target)
  foreach(folder IN LISTS CMAKE_C_IMPLICIT_LINK_DIRECTORIES)
    if(EXISTS "${folder}/libstdc++.so")
      _ixbridge_link_privately(${target} -Wl,--push-state,--as-needed,-lstdc++,-lm,--pop-state)
      return()
    endif()
  endforeach()
endfunction()
