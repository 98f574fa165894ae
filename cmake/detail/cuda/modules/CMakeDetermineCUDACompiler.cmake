# CMake runs this first when CUDA is enabled.
include("${CMAKE_CURRENT_LIST_DIR}/../compiler.cmake")

if(NOT CMAKE_GENERATOR MATCHES "Make|Ninja")
  message(FATAL_ERROR "CUDA for CoreX needs a Makefile or Ninja generator.")
endif()
if(NOT CMAKE_AR)
  set(_CMAKE_PROCESSING_LANGUAGE CUDA)
  include(CMakeFindBinUtils)
  unset(_CMAKE_PROCESSING_LANGUAGE)
endif()
_ixbridge_cuda_describe_compiler()
set(CMAKE_CUDA_COMPILER_ENV_VAR CUDACXX)
