# What runs before each build and each gated install, to see whether a watched file has changed.
# watch.cmake sets it up. As a script, it is the guard: cmake -Dbuild=<folder> -P guard.cmake

include_guard(GLOBAL)
cmake_policy(VERSION 3.16...4.0)
include("${CMAKE_CURRENT_LIST_DIR}/stamp.cmake")

# The first path whose stamp is not the expected one, or "". The guard stops a build, so it passes
# over what a build may change by itself: files of <build>, and the times of folders. It also
# compares whole seconds, which is all that some container layers keep.
function(_ixbridge_first_change out caller build paths expected)
  set(${out} "" PARENT_SCOPE)
  _ixbridge_stamp(all ${paths})
  if(all STREQUAL expected)
    return()
  endif()
  foreach(path IN LISTS paths)
    _ixbridge_stamp(now "${path}")
    string(REGEX MATCH "^[^\n]*\n" before "${expected}")
    string(LENGTH "${before}" bytes)
    string(SUBSTRING "${expected}" ${bytes} -1 expected)
    if(NOT caller STREQUAL "hook")
      string(FIND "${path}" "${build}/" position)
      if(position EQUAL 0)
        continue()
      endif()
      foreach(side now before)
        string(REGEX REPLACE "( folder [0-9.]+|[.][0-9]+)\n$" "" ${side} "${${side}}")
      endforeach()
    endif()
    if(NOT now STREQUAL before)
      set(${out} "${path}" PARENT_SCOPE)
      return()
    endif()
  endforeach()
endfunction()

# A target is verified when it is linked. If a library that it loads has changed since, this touches
# <trigger>, so that the target is linked and verified again. <record> lists those libraries, then
# their stamps. Ninja plans its work before the guard runs and would miss the touch, so under Ninja
# <out> names the changed library, which stops the build.
function(_ixbridge_renew_verdict out caller build record trigger)
  set(${out} "" PARENT_SCOPE)
  if(caller STREQUAL "install") # The gate verifies again.
    return()
  endif()
  set(changed "")
  set(text "")
  if(EXISTS "${record}")
    file(READ "${record}" text)
  endif()
  if(text MATCHES "^([^\n]+)\n(.*)$")
    _ixbridge_first_change(changed ${caller} "${build}" "${CMAKE_MATCH_1}" "${CMAKE_MATCH_2}")
    if(changed STREQUAL "")
      return()
    endif()
  endif()
  file(REMOVE "${record}")
  file(TOUCH "${trigger}")
  if(caller STREQUAL "guard" AND EXISTS "${build}/build.ninja")
    set(${out} "${changed}" PARENT_SCOPE)
  endif()
endfunction()

# _ixbridge_stale_reason(<out> <hook, guard or install> <build folder>)
# Why configure's answers no longer hold, or "".
function(_ixbridge_stale_reason out caller build)
  set(checks "${build}/CMakeFiles/ixbridge/checks.cmake")
  set(text "")
  if(EXISTS "${checks}")
    file(READ "${checks}" text)
  endif()
  if(NOT text MATCHES "\n# end\n$")
    set(${out} "The last configure did not finish" PARENT_SCOPE)
    return()
  endif()
  # The checks read `caller` and `build`, and append to `changes`.
  set(changes "")
  include("${checks}")
  list(REMOVE_ITEM changes "")
  list(TRANSFORM changes APPEND " has changed")
  set(first "")
  list(POP_FRONT changes first)
  set(${out} "${first}" PARENT_SCOPE)
endfunction()

if(CMAKE_SCRIPT_MODE_FILE STREQUAL CMAKE_CURRENT_LIST_FILE)
  _ixbridge_stale_reason(reason guard "${build}")
  if(reason)
    file(TOUCH "${build}/CMakeFiles/ixbridge/configure-again")
    message(FATAL_ERROR "${reason}, and this build did not see that in time. Run the build again, "
                        "or configure first with: cmake \"${build}\"")
  endif()
endif()
