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

# All three are "" unless the file is whole.
function(_ixbridge_read_memory out_paths out_stamp out_answer question)
  string(SHA1 name "${question}")
  set(file "${CMAKE_BINARY_DIR}/CMakeFiles/ixbridge/answers/${name}")
  set(text "")
  if(EXISTS "${file}")
    file(READ "${file}" stated LIMIT 40)
    file(READ "${file}" text OFFSET 40)
    string(SHA1 digest "${text}")
  endif()
  if(text STREQUAL "" OR NOT stated MATCHES "^${digest}")
    set(text "\n\n")
  endif()
  string(FIND "${text}" "\n" paths_end)
  string(FIND "${text}" "\n\n" stamp_end)
  math(EXPR stamp_start "${paths_end} + 1")
  math(EXPR stamp_length "${stamp_end} - ${paths_end}")
  math(EXPR answer_start "${stamp_end} + 2")
  string(SUBSTRING "${text}" 0 ${paths_end} paths)
  string(SUBSTRING "${text}" ${stamp_start} ${stamp_length} stamp)
  string(SUBSTRING "${text}" ${answer_start} -1 answer)
  set(${out_paths} "${paths}" PARENT_SCOPE)
  set(${out_stamp} "${stamp}" PARENT_SCOPE)
  set(${out_answer} "${answer}" PARENT_SCOPE)
endfunction()

# _ixbridge_recall(<out> <question>): the answer if it still holds, else "".
function(_ixbridge_recall out question)
  _ixbridge_read_memory(paths before answer "${question}")
  _ixbridge_stamp(now ${paths})
  if(NOT now STREQUAL before)
    set(answer "")
  endif()
  set(${out} "${answer}" PARENT_SCOPE)
endfunction()

# _ixbridge_watch_remembered(<question>): watches the paths that the answer rests on.
function(_ixbridge_watch_remembered question)
  _ixbridge_read_memory(paths stamp answer "${question}")
  _ixbridge_watch(${paths})
endfunction()
