include_guard(GLOBAL)

# _ixbridge_run(<status> <log> <folder> <command>...): runs a tool, with its messages in English.
#
# If the tool was killed or starved, its failure says nothing of the question. That sets the global
# property _IXBRIDGE_DISTURBED, which a caller clears before and reads before it keeps an answer.
function(_ixbridge_run out_status out_log folder)
  set(locale "$ENV{LC_ALL}")
  set(ENV{LC_ALL} C)
  execute_process(COMMAND ${ARGN} WORKING_DIRECTORY "${folder}" INPUT_FILE /dev/null
                  RESULT_VARIABLE status OUTPUT_VARIABLE log ERROR_VARIABLE log)
  set(ENV{LC_ALL} "${locale}")
  string(CONCAT signs "Killed|Terminated|signal terminated|(with|to) signal|Segmentation fault|"
                "internal compiler error|No space left|Disk quota|File too large|[Oo]ut of memory|"
                "memory exhausted|Cannot allocate|Resource temporarily|Input/output error")
  if(NOT status EQUAL 0 AND (NOT status LESS 128 OR log MATCHES "${signs}"))
    set_property(GLOBAL PROPERTY _IXBRIDGE_DISTURBED TRUE)
  endif()
  if(NOT status EQUAL 0 AND NOT log MATCHES "[^ \t\r\n]")
    list(GET ARGN 0 program)
    set(log "${program} failed: ${status}")
  endif()
  set(${out_status} "${status}" PARENT_SCOPE)
  set(${out_log} "${log}" PARENT_SCOPE)
endfunction()

# _ixbridge_first_error(<out> <log>): the line of a compiler's or linker's output that says why.
function(_ixbridge_first_error out log)
  string(ASCII 27 escape)
  string(REGEX REPLACE "${escape}\\[[0-9;]*[mK]" "" log "${log}")
  # The driver's last word only says that the linker failed.
  string(REGEX REPLACE "(collect2|clang[^ :\n]*): error: (ld returned|linker command)[^\n]*" ""
                       cause "${log}")
  set(signs "[Ee]rror( #[0-9A-Z-]+)? ?:|ERROR|fatal *:|undefined reference|cannot find")
  string(REGEX MATCH "[^\n]*(${signs})[^\n]*" line "${cause}")
  if(line STREQUAL "")
    string(REGEX MATCH "[^\n]+" line "${log}")
  endif()
  string(STRIP "${line}" line)
  set(${out} "${line}" PARENT_SCOPE)
endfunction()

# _ixbridge_headers_read(<out> <depfile>): the absolute paths in a compiler's -MD output.
function(_ixbridge_headers_read out depfile)
  set(text "")
  if(EXISTS "${depfile}")
    file(READ "${depfile}" text)
  endif()
  string(REPLACE "\\\n" " " text "${text}")
  string(REPLACE "\n" " " text "${text}")
  string(REPLACE "\\ " "\n" text "${text}")
  string(REPLACE "\\#" "#" text "${text}")
  string(REPLACE "$$" "$" text "${text}")
  string(REGEX MATCHALL "[^ ]+" paths "${text}")
  string(REPLACE "\n" " " paths "${paths}")
  list(FILTER paths INCLUDE REGEX "^/.*[^:]$")
  set(${out} "${paths}" PARENT_SCOPE)
endfunction()

# _ixbridge_toolchain_environment(<out>): the variables that change what a compiler finds.
function(_ixbridge_toolchain_environment out)
  set(text "")
  foreach(name CPATH C_INCLUDE_PATH CPLUS_INCLUDE_PATH LIBRARY_PATH COMPILER_PATH GCC_EXEC_PREFIX)
    string(APPEND text "${name}=$ENV{${name}}\n")
  endforeach()
  set(${out} "${text}" PARENT_SCOPE)
endfunction()
