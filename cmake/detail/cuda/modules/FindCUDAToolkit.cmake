# find_package(CUDAToolkit [<version>] [COMPONENTS <library>...]), for CoreX. It sets the variables
# of CMake's own module, and makes the CUDA:: targets of the libraries that the SDK has.

cmake_policy(PUSH)
cmake_policy(VERSION 3.16...4.0)
include("${CMAKE_CURRENT_LIST_DIR}/../toolkit.cmake")
_ixbridge_find_cuda_toolkit()
cmake_policy(POP)
