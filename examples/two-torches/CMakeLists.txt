# One shim for libtorch 1.13 and 2.7, whose attention functions differ in name, parameters and
# result. Name the torch with -DPython3_EXECUTABLE.
cmake_minimum_required(VERSION 3.16...4.0)
project(shim LANGUAGES CXX)

find_package(ixbridge CONFIG REQUIRED)
find_package(BridgeTorch REQUIRED)
include(BridgeSelect)
include(BridgeVerify)

add_library(shim SHARED)
bridge_select(shim TABLE candidates.txt LIBRARIES BridgeTorch::torch
              HEADERS optional tuple c10/util/Optional.h PRELUDE "namespace at { class Tensor; }")
bridge_verify(shim)

add_executable(demo demo.cpp)
target_link_libraries(demo PRIVATE shim BridgeTorch::torch)
# A conda torch needs its own libstdc++, which the loader finds and the linker does not.
target_link_options(demo PRIVATE LINKER:--allow-shlib-undefined)
