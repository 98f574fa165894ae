# ixbridge_common: memory, text, JSON and child processes for the tools. It needs only libc.
#
# Any tool may add this folder, guarded by `if(NOT TARGET ixbridge_common)`.
# Its headers are included as "common/<name>.h".

_ixbridge_glob(sources "${CMAKE_CURRENT_SOURCE_DIR}" *.c CONFIGURE_DEPENDS)
add_library(ixbridge_common STATIC ${sources})
get_filename_component(tools "${CMAKE_CURRENT_SOURCE_DIR}" DIRECTORY)
target_include_directories(ixbridge_common PUBLIC "${tools}")
target_compile_definitions(ixbridge_common PUBLIC _GNU_SOURCE _FILE_OFFSET_BITS=64)
# One translation unit compiles several times faster than many small ones.
set_target_properties(ixbridge_common PROPERTIES POSITION_INDEPENDENT_CODE ON UNITY_BUILD ON
                                                 UNITY_BUILD_BATCH_SIZE 0 C_STANDARD 11)
