# The commands that would compile and link a shared library or a program in the calling directory.
#
# Only CMake's generators know what a target's usage requirements come to. So one try_compile()
# prints the two commands without running them, and the checker runs them as often as they need.

include_guard(GLOBAL)
include("${CMAKE_CURRENT_LIST_DIR}/ask.cmake")

# Sets <out> to an item that try_compile() takes. It knows neither aliases nor our own targets.
function(_ixbridge_probe_link_item out item)
  if(TARGET "${item}")
    get_target_property(aliased ${item} ALIASED_TARGET)
    if(aliased)
      set(item ${aliased})
    endif()
    get_target_property(imported ${item} IMPORTED)
    get_target_property(type ${item} TYPE)
    if(NOT imported AND NOT type STREQUAL "INTERFACE_LIBRARY")
      message(FATAL_ERROR "check_bridge_symbols: ${item} is built by this project, so it does not "
                          "exist yet. Probe imported targets or files.")
    elseif(NOT imported)
      _ixbridge_probe_imported_copy(item ${item})
    endif()
  elseif(item MATCHES "^[A-Za-z0-9_.+-]+::")
    message(FATAL_ERROR "check_bridge_symbols: there is no target ${item}. "
                        "Was its package found before this call?")
  endif()
  set(${out} "${item}" PARENT_SCOPE)
endfunction()

function(_ixbridge_probe_new_target out)
  get_property(count GLOBAL PROPERTY _IXBRIDGE_PROBE_TARGETS)
  math(EXPR count "0${count} + 1")
  set_property(GLOBAL PROPERTY _IXBRIDGE_PROBE_TARGETS ${count})
  add_library(_ixbridge_probe_${count} INTERFACE IMPORTED)
  set(${out} _ixbridge_probe_${count} PARENT_SCOPE)
endfunction()

function(_ixbridge_probe_imported_copy out target)
  _ixbridge_probe_new_target(copy)
  foreach(name COMPILE_DEFINITIONS COMPILE_FEATURES COMPILE_OPTIONS INCLUDE_DIRECTORIES
               SYSTEM_INCLUDE_DIRECTORIES LINK_DIRECTORIES LINK_OPTIONS)
    get_property(value TARGET ${target} PROPERTY INTERFACE_${name})
    set_property(TARGET ${copy} PROPERTY INTERFACE_${name} "${value}")
  endforeach()
  get_property(items TARGET ${target} PROPERTY INTERFACE_LINK_LIBRARIES)
  list(FILTER items EXCLUDE REGEX "^::@")
  foreach(item IN LISTS items)
    _ixbridge_probe_link_item(item "${item}")
    set_property(TARGET ${copy} APPEND PROPERTY INTERFACE_LINK_LIBRARIES "${item}")
  endforeach()
  set(${out} ${copy} PARENT_SCOPE)
endfunction()

# One target with the directory's settings and these.
function(_ixbridge_probe_requirements out COMPILE_DEFINITIONS COMPILE_OPTIONS INCLUDE_DIRECTORIES
         LINK_OPTIONS)
  set(LINK_DIRECTORIES "")
  _ixbridge_probe_new_target(target)
  foreach(name COMPILE_DEFINITIONS COMPILE_OPTIONS INCLUDE_DIRECTORIES LINK_DIRECTORIES
               LINK_OPTIONS)
    get_directory_property(inherited ${name})
    # Those name targets that the try_compile() project does not have.
    list(FILTER inherited EXCLUDE REGEX "\\$<TARGET_")
    set_property(TARGET ${target} PROPERTY INTERFACE_${name} ${inherited} ${${name}})
  endforeach()
  set(${out} ${target} PARENT_SCOPE)
endfunction()

# _ixbridge_probe_commands(C|CXX SHARED|EXE <link item>...): adds the commands to the request.
function(_ixbridge_probe_commands language kind)
  set(items "")
  foreach(item IN LISTS ARGN)
    _ixbridge_probe_link_item(item "${item}")
    list(APPEND items "${item}")
  endforeach()
  set(folder "${CMAKE_BINARY_DIR}/CMakeFiles/ixbridge/commands")
  string(TOLOWER "empty.${language}" source)
  set(source "${folder}/${source}")
  file(WRITE "${source}" "")

  if(CMAKE_BUILD_TYPE)
    set(CMAKE_TRY_COMPILE_CONFIGURATION "${CMAKE_BUILD_TYPE}")
  endif()
  string(TOUPPER "${CMAKE_TRY_COMPILE_CONFIGURATION}" config)
  set(CMAKE_EXE_LINKER_FLAGS
      "${CMAKE_${kind}_LINKER_FLAGS} ${CMAKE_${kind}_LINKER_FLAGS_${config}}")
  set(CMAKE_TRY_COMPILE_TARGET_TYPE EXECUTABLE)
  set(CMAKE_TRY_COMPILE_NO_PLATFORM_VARIABLES FALSE)
  get_property(detail GLOBAL PROPERTY _IXBRIDGE_DETAIL_DIR)
  try_compile(_IXBRIDGE_PRINTED "${folder}" SOURCES "${source}" LINK_LIBRARIES ${items}
              CMAKE_FLAGS "-DCMAKE_PROJECT_INCLUDE=${detail}/probe/print_commands.cmake"
              OUTPUT_VARIABLE log)
  unset(_IXBRIDGE_PRINTED CACHE)
  _ixbridge_request(printed "${log}")
  _ixbridge_request(compiler-id "${CMAKE_${language}_COMPILER_ID}")
endfunction()
