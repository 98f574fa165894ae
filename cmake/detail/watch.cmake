# _ixbridge_stamp(<out> <path>...)
#   One line a path: its resolved name, size and time, or that it is absent.
#
# _ixbridge_watch(<path>...)
#   The next build configures again if a path's stamp then differs. CMAKE_CONFIGURE_DEPENDS only
#   sees newer files, so it misses a repointed link and a downgrade.
#
# _ixbridge_before_each_build(<code>)
#   Runs CMake code first in every build. The code may call _ixbridge_stamp().

include_guard(GLOBAL)
cmake_policy(VERSION 3.16...4.0)
set_property(GLOBAL PROPERTY _IXBRIDGE_WATCH_MODULE "${CMAKE_CURRENT_LIST_FILE}")

function(_ixbridge_stamp out)
  set(time_format "%s.%f")
  if(CMAKE_VERSION VERSION_LESS 3.23)
    set(time_format "%s")
  endif()
  set(stamps "")
  foreach(path IN LISTS ARGN)
    if(NOT EXISTS "${path}")
      string(APPEND stamps "${path} absent\n")
      continue()
    endif()
    get_filename_component(resolved "${path}" REALPATH)
    set(size folder)
    if(NOT IS_DIRECTORY "${resolved}")
      file(SIZE "${resolved}" size)
    endif()
    file(TIMESTAMP "${resolved}" time "${time_format}" UTC)
    string(APPEND stamps "${resolved} ${size} ${time}\n")
  endforeach()
  set(${out} "${stamps}" PARENT_SCOPE)
endfunction()

function(_ixbridge_watch)
  get_property(watched GLOBAL PROPERTY _IXBRIDGE_WATCHED)
  set(paths ${ARGN})
  if(watched)
    list(REMOVE_ITEM paths ${watched})
  endif()
  list(REMOVE_DUPLICATES paths)
  _ixbridge_stamp(stamp ${paths})
  _ixbridge_watch_stamped("${paths}" "${stamp}")
endfunction()

# The same, for paths whose stamp is at hand.
function(_ixbridge_watch_stamped paths stamp)
  _ixbridge_before_each_build("_ixbridge_watch_expect([==[${paths}]==] [==[${stamp}]==])\n")
  set_property(GLOBAL APPEND PROPERTY _IXBRIDGE_WATCHED ${paths})
endfunction()

# The only step that Make and Ninja both run before they load the build rules is the script that
# checks CONFIGURE_DEPENDS globs. CMake copies a pattern into it as it is, so our pattern ends the
# glob and includes a script. tests/cmake/test_watch.py holds each CMake version to that.
function(_ixbridge_before_each_build code)
  if(CMAKE_SCRIPT_MODE_FILE OR CMAKE_SUPPRESS_REGENERATION)
    return()
  endif()
  set(script "${CMAKE_BINARY_DIR}/CMakeFiles/ixbridge/watched.cmake")
  get_property(begun GLOBAL PROPERTY _IXBRIDGE_WATCH_BEGUN)
  if(NOT begun)
    set_property(GLOBAL PROPERTY _IXBRIDGE_WATCH_BEGUN TRUE)
    get_property(module GLOBAL PROPERTY _IXBRIDGE_WATCH_MODULE)
    file(WRITE "${script}"
         "include([==[${module}]==] OPTIONAL RESULT_VARIABLE included)\n"
         "if(NOT included)\n  set(NEW_GLOB moved)\n  return()\nendif()\n")
    set(pattern [=[/ixbridge-watch")
include("${CMAKE_CURRENT_LIST_DIR}/ixbridge/watched.cmake]=])
    file(GLOB unused CONFIGURE_DEPENDS "${pattern}")
  endif()
  file(APPEND "${script}" "${code}")
endfunction()

# Runs at build time. A glob result that differs from the empty one makes CMake configure again.
function(_ixbridge_watch_expect paths expected)
  _ixbridge_stamp(stamps ${paths})
  if(stamps STREQUAL expected OR NEW_GLOB)
    return()
  endif()
  set(so_far "")
  foreach(path IN LISTS paths)
    _ixbridge_stamp(stamp "${path}")
    string(APPEND so_far "${stamp}")
    string(FIND "${expected}" "${so_far}" position)
    if(NOT position EQUAL 0)
      message(STATUS "${path} has changed")
      break()
    endif()
  endforeach()
  set(NEW_GLOB changed PARENT_SCOPE)
endfunction()
