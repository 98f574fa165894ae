# _ixbridge_tool_objects(<out> <tool> <name> <source>...)
#   Makes the object library <name>, a part of <tool>, and sets <out> to the objects to link. If
#   configure has already built the tool with this build's flags, they are that build's objects, and
#   <name> only gives editors and linters the compile commands.

include_guard(GLOBAL)
include("${CMAKE_CURRENT_LIST_DIR}/../cmake/detail/files.cmake")

function(_ixbridge_tool_objects out tool name)
  add_library(${name} OBJECT EXCLUDE_FROM_ALL ${ARGN})
  # One translation unit compiles several times faster than many small ones.
  set_target_properties(${name} PROPERTIES UNITY_BUILD ON UNITY_BUILD_BATCH_SIZE 0 C_STANDARD 11)
  set(objects "$<TARGET_OBJECTS:${name}>")
  get_property(program GLOBAL PROPERTY _IXBRIDGE_PROGRAM_${tool})
  if(CMAKE_PROJECT_NAME STREQUAL "ixbridge_tools")
    file(GENERATE OUTPUT "${CMAKE_BINARY_DIR}/objects/${name}" CONTENT "${objects}")
  elseif(IXB_SHARED_TOOLS AND program STREQUAL "${IXB_SHARED_TOOLS}/bin/${tool}")
    file(READ "${IXB_SHARED_TOOLS}/objects/${name}" objects)
  endif()
  set(${out} "${objects}" PARENT_SCOPE)
endfunction()
