# The project in which configure builds the tools that it needs (cmake/detail/tool_build.cmake).
# The main project adds the same folders itself.

cmake_minimum_required(VERSION 3.16...4.0)
project(ixbridge_tools LANGUAGES C)

set(CMAKE_RUNTIME_OUTPUT_DIRECTORY "${PROJECT_BINARY_DIR}/bin")
foreach(property IN LISTS IXB_PROPERTIES)
  set_property(DIRECTORY PROPERTY ${property} "${IXB_${property}}")
endforeach()

if(NOT IXBRIDGE_BRIDGECHECK)
  add_subdirectory(bridgecheck)
endif()
include(../cmake/detail/tools.cmake)
_ixbridge_planner_sources(IXB_PLANNER_SOURCES IXB_PLANNER_DIGEST "${PROJECT_SOURCE_DIR}/..")
add_subdirectory(plan)
