# CMake ends the run path of a target that it will install with colons, as room for the final one.
# The loader reads them as the working folder, but they never reach an installed file.

include_guard(GLOBAL)

# Whether no other file has an empty run-path entry, by <output of `verify --lines`>.
function(_ixbridge_only_own_empty_entry out output file)
  set(${out} FALSE PARENT_SCOPE)
  _ixbridge_records(findings "${output}" "finding\t[a-z]+\tunsafe-rpath\tempty")
  foreach(finding IN LISTS findings)
    _ixbridge_fields("${finding}" severity code cause owner)
    if(NOT owner STREQUAL file)
      return()
    endif()
  endforeach()
  set(${out} TRUE PARENT_SCOPE)
endfunction()

# Whether the file's run path ends in that padding, and has no other empty entry.
function(_ixbridge_has_padding out file readelf build_tree)
  set(${out} FALSE PARENT_SCOPE)
  execute_process(COMMAND "${readelf}" --dynamic --wide "${file}" OUTPUT_VARIABLE dynamic
                  ERROR_QUIET)
  if(dynamic MATCHES "\\(R(UN)?PATH\\)[^[\n]*\\[([^:\n]+(:[^:\n]+)*)?(:+)\\]\n")
    # Only an install rule makes CMake pad, so any other colon is the project's own mistake.
    # The linker adds one where it joins the project's entries to bare padding.
    string(SUBSTRING "${CMAKE_MATCH_4}" 1 -1 joined)
    execute_process(COMMAND grep -rqsE --include=cmake_install.cmake
                            "OLD_RPATH \"((.*[^:])?:${joined}|${joined})\"" "${build_tree}"
                    RESULT_VARIABLE status)
    if(status EQUAL 0)
      set(${out} TRUE PARENT_SCOPE)
    endif()
  endif()
endfunction()
