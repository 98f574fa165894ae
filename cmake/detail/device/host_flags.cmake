# What device sources take from CMAKE_C_FLAGS and CMAKE_CXX_FLAGS. A project that has not enabled
# CUDA, and a distribution's build, set no others.
include_guard(GLOBAL)

# The -D, -U and -I flags, which decide what headers declare, such as std::string's layout.
function(_ixbridge_device_definitions_in_host_flags out)
  set(language C)
  if(CMAKE_CXX_COMPILER_LOADED)
    set(language CXX)
  endif()
  set(all "")
  foreach(config IN ITEMS "" ${CMAKE_BUILD_TYPE} ${CMAKE_CONFIGURATION_TYPES})
    string(TOUPPER "CMAKE_${language}_FLAGS_${config}" variable)
    string(REGEX REPLACE "_$" "" variable "${variable}")
    separate_arguments(flags UNIX_COMMAND "${${variable}}")
    string(REGEX REPLACE "(^|;)(-[DUI]);" "\\1\\2" flags "${flags}")
    list(FILTER flags INCLUDE REGEX "^-[DUI].")
    # These would break device code. They reach the host's code with the hardening flags.
    list(FILTER flags EXCLUDE REGEX "^-[DU](_FORTIFY_SOURCE|_GLIBCXX_ASSERTIONS)")
    if(NOT config STREQUAL "")
      list(TRANSFORM flags REPLACE ".+" "$<$<CONFIG:${config}>:\\0>")
    endif()
    list(APPEND all ${flags})
  endforeach()
  set(${out} "${all}" PARENT_SCOPE)
endfunction()

# The flags that harden, add debug information or map paths.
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

# _ixbridge_device_hardening(<out> <command> <host prefix>): those of them that the compiler takes,
# each aimed at the host's code alone.
function(_ixbridge_device_hardening out command prefix)
  _ixbridge_device_wanted_flags(wanted)
  set(${out} "" PARENT_SCOPE)
  if(wanted STREQUAL "")
    return()
  endif()
  if(prefix MATCHES "Xcompiler")
    # nvcc splits the flag at commas and hands the pieces to a shell.
    list(TRANSFORM wanted REPLACE "([^-A-Za-z0-9_=./+])" "\\\\\\\\\\1")
  endif()
  list(TRANSFORM wanted PREPEND "${prefix};" OUTPUT_VARIABLE flags)
  _ixbridge_device_takes(all_taken "${command}" ${flags})
  if(NOT all_taken)
    set(flags "")
    foreach(flag IN LISTS wanted)
      _ixbridge_device_takes(taken "${command}" ${prefix} "${flag}")
      if(taken)
        list(APPEND flags ${prefix} "${flag}")
      else()
        message(STATUS "The device compiler does not take ${flag}")
      endif()
    endforeach()
  endif()
  set(${out} "${flags}" PARENT_SCOPE)
endfunction()
