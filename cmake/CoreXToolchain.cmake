# cmake -B build -DCMAKE_TOOLCHAIN_FILE=<this file>
#
# Makes CUDA a language of stock CMake that CoreX's clang++ compiles, so that a project written for
# nvcc builds as it stands. A project can also include(CoreXToolchain) before it enables CUDA.
# It is no cross build: C and C++ keep their compilers.
#
#   CoreX_ROOT                the SDK, if find_package(CoreX) would not find the right one
#   IXBRIDGE_ARCH             the architectures, over any that the project names
#   IXBRIDGE_DEVICE_COMPILER  another build of the SDK's clang++
#
# The vendor's own CMake has the language already, and is only told the compiler and IXBRIDGE_ARCH.
# docs/cuda-projects.md has the rest.

cmake_policy(PUSH)
cmake_policy(VERSION 3.16...4.0)
include("${CMAKE_CURRENT_LIST_DIR}/detail/cuda/takeover.cmake")
_ixbridge_cuda_take_over()
cmake_policy(POP)
