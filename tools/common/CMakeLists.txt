# ixbridge_common: memory, text, JSON and child processes for the tools. It needs only libc.
#
# Any tool may add this folder, guarded by `if(NOT TARGET ixbridge_common)`.
# Its headers are included as "common/<name>.h".

include(../objects.cmake)
_ixbridge_glob(sources "${CMAKE_CURRENT_SOURCE_DIR}" *.c CONFIGURE_DEPENDS)
_ixbridge_tool_objects(objects ixbridge-plan ixbridge_common_objects ${sources})
add_library(ixbridge_common STATIC ${objects})
get_filename_component(tools "${CMAKE_CURRENT_SOURCE_DIR}" DIRECTORY)
foreach(target IN ITEMS ixbridge_common ixbridge_common_objects)
  target_include_directories(${target} PUBLIC "${tools}")
  target_compile_definitions(${target} PUBLIC _GNU_SOURCE _FILE_OFFSET_BITS=64)
  set_target_properties(${target} PROPERTIES POSITION_INDEPENDENT_CODE ON LINKER_LANGUAGE C)
endforeach()
