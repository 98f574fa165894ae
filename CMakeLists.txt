cmake_minimum_required(VERSION 3.16...4.0)
project(
  ixbridge
  VERSION 0.3.0
  DESCRIPTION "A probed and verified bridge to Iluvatar's ixformer"
  LANGUAGES C)

list(APPEND CMAKE_MODULE_PATH "${PROJECT_SOURCE_DIR}/cmake")
set(IXB_FLOW "${PROJECT_SOURCE_DIR}/cmake/detail/flow")
include("${IXB_FLOW}/options.cmake")
include("${IXB_FLOW}/build_settings.cmake")
include("${IXB_FLOW}/half_written.cmake")
include("${IXB_FLOW}/install_begin.cmake")
if(NOT IXB_TOP_LEVEL)
  include("${IXB_FLOW}/subproject.cmake")
endif()

if(IXB_MODULES_ONLY)
  return()
endif()
include("${IXB_FLOW}/tools.cmake")

if(IXBRIDGE_BRIDGE)
  include("${IXB_FLOW}/detect.cmake")
  include("${IXB_FLOW}/probe.cmake")
  include("${IXB_FLOW}/pick.cmake")
  include("${IXB_FLOW}/runtime.cmake")
  include("${IXB_FLOW}/record.cmake")
  include("${IXB_FLOW}/profile.cmake")
  include("${IXB_FLOW}/prebuilt.cmake")
  include("${IXB_FLOW}/generate.cmake")
endif()

# The tools come after the probes, which may have compiled them.
if(NOT IXBRIDGE_BRIDGECHECK)
  add_subdirectory(tools/bridgecheck)
endif()
add_subdirectory(tools/plan)

if(IXBRIDGE_BRIDGE)
  add_subdirectory(bridge) # compiles the picked sources, and verifies the result
  include("${IXB_FLOW}/consumers.cmake")
  add_subdirectory(tools/trial)
  if(IXB_TOP_LEVEL)
    add_subdirectory(examples)
  endif()
endif()
include("${IXB_FLOW}/install.cmake")

if(IXBRIDGE_TESTS)
  enable_testing()
  add_subdirectory(tests)
endif()

include("${IXB_FLOW}/summary.cmake")
