# The builder's flags were meant for another compiler, so the device compiler gets only those that
# harden, add debug information or map paths: for the host's code alone, and only if it takes them.
include_guard(GLOBAL)

function(_ixbridge_device_wanted_flags out)
  string(TOUPPER "${CMAKE_BUILD_TYPE}" type)
  separate_arguments(flags UNIX_COMMAND
                     "${CMAKE_C_FLAGS} ${CMAKE_C_FLAGS_${type}} ${CMAKE_CXX_FLAGS} \
${CMAKE_CXX_FLAGS_${type}}")
  get_directory_property(options COMPILE_OPTIONS)
  list(APPEND flags ${options})
  list(TRANSFORM flags REPLACE "^-Wp,(.*),(.*)$" "\\1;\\2")
  list(TRANSFORM flags REPLACE "^-Wp,(.*)$" "\\1")
  set(kinds "-fstack-protector.*" -fstack-clash-protection "-fcf-protection.*"
            "-mbranch-protection=.*" "-[DU]_FORTIFY_SOURCE.*" -D_GLIBCXX_ASSERTIONS
            -fno-omit-frame-pointer "-f(file|debug|macro)-prefix-map=.*" "-g[1-3]?")
  list(JOIN kinds "|" kinds)
  list(FILTER flags INCLUDE REGEX "^(${kinds})$")
  list(REMOVE_DUPLICATES flags)
  set(${out} "${flags}" PARENT_SCOPE)
endfunction()

# _ixbridge_device_harden(<variable that holds the command> <host prefix>)
function(_ixbridge_device_harden variable prefix)
  _ixbridge_device_wanted_flags(wanted)
  if(wanted STREQUAL "")
    return()
  endif()
  if(prefix MATCHES "Xcompiler")
    # nvcc splits the flag at commas and hands the pieces to a shell.
    list(TRANSFORM wanted REPLACE "([^-A-Za-z0-9_=./+])" "\\\\\\\\\\1")
  endif()
  list(TRANSFORM wanted PREPEND "${prefix};" OUTPUT_VARIABLE flags)
  _ixbridge_device_takes(all_taken "${${variable}}" ${flags})
  if(NOT all_taken)
    set(flags "")
    foreach(flag IN LISTS wanted)
      _ixbridge_device_takes(taken "${${variable}}" ${prefix} "${flag}")
      if(taken)
        list(APPEND flags ${prefix} "${flag}")
      else()
        message(STATUS "The device compiler does not take ${flag}")
      endif()
    endforeach()
  endif()
  set(${variable} ${${variable}} ${flags} PARENT_SCOPE)
endfunction()
