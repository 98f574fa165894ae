# Finds the SDK as the build will, and writes labels.txt. A spec must know its release beforehand.
cmake_minimum_required(VERSION 3.16...4.0)
project(labels LANGUAGES NONE)

list(APPEND CMAKE_MODULE_PATH "${PROJECT_SOURCE_DIR}/../../cmake")
include(labels.cmake)
find_package(CoreX REQUIRED MODULE)
_ixbridge_vendor_labels(labels ${CoreX_ARCHITECTURES})
list(JOIN labels " " labels)
file(WRITE "${PROJECT_BINARY_DIR}/labels.txt" "${labels}\n")
