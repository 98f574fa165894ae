cmake_minimum_required(VERSION 3.16...4.0)
project(gated_norm LANGUAGES CXX)

find_package(ixbridge CONFIG REQUIRED)
include(BridgeTorchExtension)

bridge_add_torch_extension(gated_norm SOURCES gated_norm.cu INSTALL_DESTINATION .)
