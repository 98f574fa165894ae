cmake_minimum_required(VERSION 3.16...4.0)
project(
  ixbridge
  VERSION 0.1.0
  DESCRIPTION "A probed and verified bridge to Iluvatar's ixformer"
  LANGUAGES C)

list(APPEND CMAKE_MODULE_PATH "${PROJECT_SOURCE_DIR}/cmake")
set(IXB_FLOW "${PROJECT_SOURCE_DIR}/cmake/detail/flow")
include("${IXB_FLOW}/options.cmake")
include("${IXB_FLOW}/build_settings.cmake")

if(NOT IXBRIDGE_BRIDGECHECK AND EXISTS "${PROJECT_SOURCE_DIR}/tools/bridgecheck/CMakeLists.txt")
  add_subdirectory(tools/bridgecheck)
endif()

if(IXBRIDGE_TESTS)
  enable_testing()
  add_subdirectory(tests)
endif()
