# What find_package() was asked for (version, components, REQUIRED, QUIET), and the answer to it.
include_guard(GLOBAL)
include(FindPackageHandleStandardArgs)

# _ixbridge_version_fits(<out> <package> <version>): does it meet the request, if there is one?
function(_ixbridge_version_fits out package version)
  set(wanted "${${package}_FIND_VERSION}")
  set(fits FALSE)
  if(wanted STREQUAL "")
    set(fits TRUE)
  elseif(version STREQUAL "")
    set(fits FALSE)
  elseif(${package}_FIND_VERSION_RANGE)
    set(top "${${package}_FIND_VERSION_MAX}")
    set(below VERSION_LESS)
    if(${package}_FIND_VERSION_RANGE_MAX STREQUAL "INCLUDE")
      set(below VERSION_LESS_EQUAL)
    endif()
    if(version VERSION_GREATER_EQUAL wanted AND version ${below} top)
      set(fits TRUE)
    endif()
  elseif(${package}_FIND_VERSION_EXACT)
    # As in CMake's own modules, only the parts that were asked for are compared.
    string(FIND "${version}." "${wanted}." position)
    if(position EQUAL 0 OR version VERSION_EQUAL wanted)
      set(fits TRUE)
    endif()
  elseif(version VERSION_GREATER_EQUAL wanted)
    set(fits TRUE)
  endif()
  set(${out} ${fits} PARENT_SCOPE)
endfunction()

# _ixbridge_version_mismatch(<out> <package> <version>): "is version 1, and ... was asked for",
# or "" if it meets the request.
function(_ixbridge_version_mismatch out package version)
  _ixbridge_version_fits(fits ${package} "${version}")
  set(${out} "" PARENT_SCOPE)
  if(fits)
    return()
  endif()
  set(wanted "${${package}_FIND_VERSION} or newer")
  if(${package}_FIND_VERSION_RANGE)
    set(wanted "${${package}_FIND_VERSION_RANGE}")
  elseif(${package}_FIND_VERSION_EXACT)
    set(wanted "exactly ${${package}_FIND_VERSION}")
  endif()
  if(version STREQUAL "")
    set(${out} "tells no version, and ${wanted} was asked for" PARENT_SCOPE)
  else()
    set(${out} "is version ${version}, and ${wanted} was asked for" PARENT_SCOPE)
  endif()
endfunction()

# _ixbridge_component(<package> <component> <evidence>): it is found if the evidence is not empty.
function(_ixbridge_component package component evidence)
  set(${package}_${component}_FOUND FALSE PARENT_SCOPE)
  if(NOT evidence STREQUAL "")
    set(${package}_${component}_FOUND TRUE PARENT_SCOPE)
  endif()
endfunction()

# _ixbridge_conclude(<package> <variable>): sets <package>_FOUND, which needs the variable to hold
# a value and <package>_REASON to be empty, and reports as REQUIRED and QUIET ask.
function(_ixbridge_conclude package variable)
  set(reason "${${package}_REASON}")
  if(NOT reason STREQUAL "")
    set(${variable} "")
    unset(${package}_VERSION)
  endif()
  foreach(part IN LISTS ${package}_FIND_COMPONENTS)
    if(reason STREQUAL "" AND ${package}_FIND_REQUIRED_${part} AND NOT ${package}_${part}_FOUND)
      set(reason "${${variable}} lacks the component ${part}.")
    endif()
  endforeach()
  set(ranges "")
  if(CMAKE_VERSION VERSION_GREATER_EQUAL 3.19)
    set(ranges HANDLE_VERSION_RANGE)
  endif()
  find_package_handle_standard_args(
    ${package}
    REQUIRED_VARS ${variable}
    VERSION_VAR ${package}_VERSION
    HANDLE_COMPONENTS ${ranges}
    REASON_FAILURE_MESSAGE "${reason}")
  set(${package}_FOUND "${${package}_FOUND}" PARENT_SCOPE)
  set(${package}_REASON "${reason}" PARENT_SCOPE)
endfunction()
