# The object library `objects`, of `sources` and with `options`, for `target`. See ../objects.cmake.
cmake_policy(VERSION 3.16...4.0)

# Appends flags as they stand. CMake would drop a repeated one, such as the second -Xcompiler.
function(_ixbridge_device_add_flags)
  set(line "")
  foreach(flag IN LISTS ARGN)
    if(flag STREQUAL "")
      continue()
    elseif(flag MATCHES "\\$<")
      target_compile_options(${objects} PRIVATE ${line} "${flag}")
      set(line "")
      continue()
    elseif(line STREQUAL "")
      set(line "SHELL:")
    endif()
    string(REGEX REPLACE "([\\\"])" "\\\\\\1" flag "${flag}")
    string(APPEND line " \"${flag}\"")
  endforeach()
  target_compile_options(${objects} PRIVATE ${line})
endfunction()

set(language C)
if(CMAKE_CXX_COMPILER_LOADED)
  set(language CXX)
endif()

add_library(${objects} OBJECT EXCLUDE_FROM_ALL ${sources})
foreach(property IN ITEMS COMPILE_OPTIONS INCLUDE_DIRECTORIES POSITION_INDEPENDENT_CODE UNITY_BUILD
    INTERPROCEDURAL_OPTIMIZATION VISIBILITY_INLINES_HIDDEN COMPILE_WARNING_AS_ERROR AUTOMOC)
  set_property(TARGET ${objects} PROPERTY ${property})
endforeach()
foreach(property IN ITEMS STANDARD EXTENSIONS VISIBILITY_PRESET COMPILER_LAUNCHER CLANG_TIDY
    CPPCHECK CPPLINT INCLUDE_WHAT_YOU_USE)
  set_property(TARGET ${objects} PROPERTY ${language}_${property})
endforeach()
set_property(TARGET ${objects} PROPERTY CXX_SCAN_FOR_MODULES OFF)

list(POP_FRONT device_command CMAKE_${language}_COMPILER)
foreach(name IN ITEMS COMPILER_ARG1 COMPILE_OPTIONS_EXPLICIT_LANGUAGE COMPILE_OPTIONS_SYSROOT
    COMPILE_OPTIONS_TARGET COMPILE_OPTIONS_EXTERNAL_TOOLCHAIN COMPILE_OPTIONS_COLOR_DIAGNOSTICS
    COMPILE_OPTIONS_COLOR_DIAGNOSTICS_OFF STANDARD_DEFAULT)
  set(CMAKE_${language}_${name} "")
endforeach()
set(CMAKE_${language}_COMPILE_OBJECT
    "<CMAKE_${language}_COMPILER> <DEFINES> <INCLUDES> <FLAGS> -o <OBJECT> -c <SOURCE>")
_ixbridge_device_add_flags(${device_command} ${options})

# Of the flags that were meant for the project's compiler, these decide what the headers declare.
# The hardening ones have reached the host's code already, and would break the device's.
set(preprocessor "^-[DUI].")
set(host_only "^-[DU](_FORTIFY_SOURCE|_GLIBCXX_ASSERTIONS)")
foreach(config IN ITEMS "" ${CMAKE_BUILD_TYPE} ${CMAKE_CONFIGURATION_TYPES})
  string(TOUPPER "CMAKE_${language}_FLAGS_${config}" variable)
  string(REGEX REPLACE "_$" "" variable "${variable}")
  separate_arguments(flags UNIX_COMMAND "${${variable}}")
  set(${variable} "")
  list(FILTER flags INCLUDE REGEX "${preprocessor}")
  list(FILTER flags EXCLUDE REGEX "${host_only}")
  if(NOT config STREQUAL "")
    list(TRANSFORM flags REPLACE ".+" "$<$<CONFIG:${config}>:\\0>")
  endif()
  target_compile_options(${objects} PRIVATE ${flags})
endforeach()
set(flags "$<FILTER:$<TARGET_PROPERTY:${target},COMPILE_OPTIONS>,INCLUDE,${preprocessor}>")
target_compile_options(${objects} PRIVATE "$<FILTER:${flags},EXCLUDE,${host_only}>")
target_compile_definitions(${objects} PRIVATE "$<TARGET_PROPERTY:${target},COMPILE_DEFINITIONS>")
target_include_directories(${objects} PRIVATE "$<TARGET_PROPERTY:${target},INCLUDE_DIRECTORIES>")

# A repointed or downgraded SDK has no newer file, but it changes this one.
_ixbridge_stamp(stamp ${device_inputs})
set(stamp_file "${CMAKE_CURRENT_BINARY_DIR}/toolkit.stamp")
file(GENERATE OUTPUT "${stamp_file}" CONTENT "${stamp}")

foreach(source IN LISTS sources)
  set_source_files_properties("${source}" PROPERTIES LANGUAGE ${language}
                                                     OBJECT_DEPENDS "${stamp_file}")
  if(source IN_LIST generated_sources)
    set_source_files_properties("${source}" PROPERTIES GENERATED TRUE)
  endif()
  if(device_seed)
    list(FIND sources "${source}" place)
    set_property(SOURCE "${source}" PROPERTY COMPILE_OPTIONS "${device_seed}${objects}_${place}")
  endif()
endforeach()
