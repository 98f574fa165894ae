# Answers that cost a process, kept in the build folder until what they depend on changes.
include_guard(GLOBAL)
include("${CMAKE_CURRENT_LIST_DIR}/../watch.cmake")

function(_ixbridge_memory_file out question)
  string(SHA1 name "${question}")
  set(${out} "${CMAKE_BINARY_DIR}/CMakeFiles/ixbridge-find/${name}" PARENT_SCOPE)
endfunction()

# _ixbridge_remember(<question> <answer> <path>...): keeps an answer while the paths stay the same.
function(_ixbridge_remember question answer)
  _ixbridge_memory_file(memory "${question}")
  _ixbridge_stamp(stamp ${ARGN})
  file(WRITE "${memory}.answer" "${answer}")
  file(WRITE "${memory}.paths" "${ARGN}")
  file(WRITE "${memory}.stamp" "${stamp}")
endfunction()

# _ixbridge_recall(<out> <question>): the answer if it still holds, else "".
function(_ixbridge_recall out question)
  set(${out} "" PARENT_SCOPE)
  _ixbridge_memory_file(memory "${question}")
  if(NOT EXISTS "${memory}.stamp")
    return()
  endif()
  file(READ "${memory}.paths" paths)
  file(READ "${memory}.stamp" before)
  _ixbridge_stamp(now ${paths})
  if(now STREQUAL before)
    file(READ "${memory}.answer" answer)
    set(${out} "${answer}" PARENT_SCOPE)
  endif()
endfunction()

# _ixbridge_watch_remembered(<question>): the next build configures again if the answer lapses.
function(_ixbridge_watch_remembered question)
  _ixbridge_memory_file(memory "${question}")
  file(READ "${memory}.paths" paths)
  file(READ "${memory}.stamp" stamp)
  _ixbridge_watch_stamped("${paths}" "${stamp}")
endfunction()
