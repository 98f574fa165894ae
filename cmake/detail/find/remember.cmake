# Answers that cost a process, kept in the build folder until what they depend on changes.
include_guard(GLOBAL)
include("${CMAKE_CURRENT_LIST_DIR}/../files.cmake")
include("${CMAKE_CURRENT_LIST_DIR}/../watch.cmake")

# _ixbridge_remember(<question> <answer> <path>...): keeps an answer while the paths stay the same.
#
# The file holds a digest of the rest, a line of paths, their stamp, a blank line and the answer.
function(_ixbridge_remember question answer)
  string(SHA1 name "${question}")
  _ixbridge_stamp(stamp ${ARGN})
  set(text "${ARGN}\n${stamp}\n${answer}")
  string(SHA1 digest "${text}")
  _ixbridge_write_file("${CMAKE_BINARY_DIR}/CMakeFiles/ixbridge/answers/${name}" "${digest}${text}")
endfunction()

# _ixbridge_recall(<out> <question>): the answer if its file is whole and it still holds, else "".
function(_ixbridge_recall out question)
  set(${out} "" PARENT_SCOPE)
  string(SHA1 name "${question}")
  set(file "${CMAKE_BINARY_DIR}/CMakeFiles/ixbridge/answers/${name}")
  if(NOT EXISTS "${file}")
    return()
  endif()
  file(READ "${file}" stated LIMIT 40)
  file(READ "${file}" text OFFSET 40)
  string(SHA1 digest "${text}")
  string(FIND "${text}" "\n" paths_end)
  string(SUBSTRING "${text}" 0 ${paths_end} paths)
  _ixbridge_stamp(stamp ${paths})
  set(head "${paths}\n${stamp}\n")
  string(FIND "${text}" "${head}" position)
  if(stated MATCHES "^${digest}" AND position EQUAL 0)
    string(LENGTH "${head}" start)
    string(SUBSTRING "${text}" ${start} -1 answer)
    set(${out} "${answer}" PARENT_SCOPE)
  endif()
endfunction()
