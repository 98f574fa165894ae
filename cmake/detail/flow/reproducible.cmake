# Keeps the names of the source and build folders out of the binaries, so that two builds of one
# commit are identical. Sets IXB_PATH_MAPS, the compiler flags that do it.

include(CheckCCompilerFlag)

# A distribution's own map comes first, since its debug packages count on it.
function(_ixbridge_already_mapped out folder)
  set(${out} FALSE PARENT_SCOPE)
  separate_arguments(maps UNIX_COMMAND "${CMAKE_C_FLAGS}")
  list(FILTER maps INCLUDE REGEX "^-f(file|debug)-prefix-map=")
  list(TRANSFORM maps REPLACE "^[^=]*=(.*)=[^=]*$" "\\1")
  foreach(mapped IN LISTS maps)
    string(FIND "${folder}" "${mapped}" position)
    if(position EQUAL 0)
      set(${out} TRUE PARENT_SCOPE)
    endif()
  endforeach()
endfunction()

function(_ixbridge_path_maps out)
  set(CMAKE_REQUIRED_QUIET TRUE)
  check_c_compiler_flag(-ffile-prefix-map=a=b IXBRIDGE_HAVE_FILE_PREFIX_MAP)
  set(flag -fdebug-prefix-map) # All that gcc 7 has; it leaves __FILE__ alone.
  if(IXBRIDGE_HAVE_FILE_PREFIX_MAP)
    set(flag -ffile-prefix-map)
  endif()
  # The build folder may lie in the source folder, and the last map that fits wins.
  set(folders "${PROJECT_SOURCE_DIR}" "${PROJECT_BINARY_DIR}")
  set(names . ./build)
  set(maps "")
  foreach(folder IN LISTS folders)
    list(POP_FRONT names name)
    _ixbridge_already_mapped(mapped "${folder}")
    if(NOT mapped AND NOT folder MATCHES "=") # Compilers differ on which = splits the flag.
      list(APPEND maps "${flag}=${folder}=${name}")
    endif()
  endforeach()
  set(${out} "${maps}" PARENT_SCOPE)
endfunction()

# An installed program keeps the room that its first run path took.
set(CMAKE_BUILD_RPATH_USE_ORIGIN ON)

set(IXB_PATH_MAPS "")
if(NOT CMAKE_BUILD_TYPE STREQUAL "Debug")
  _ixbridge_path_maps(IXB_PATH_MAPS)
  add_compile_options(${IXB_PATH_MAPS})
  add_link_options(${IXB_PATH_MAPS}) # With -flto, the link compiles too.
endif()
