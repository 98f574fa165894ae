# _ixbridge_torch_unit(<name> <BridgeTorch target> <source>...): an object library that is compiled
# as one translation unit, since torch's headers cost more to compile than all of our code.

include_guard(GLOBAL)

function(_ixbridge_torch_unit name torch)
  add_library(${name} OBJECT ${ARGN})
  # Without extensions, the standard is named on the command line, where clang-tidy reads it.
  set_target_properties(
    ${name}
    PROPERTIES POSITION_INDEPENDENT_CODE ON
               CXX_EXTENSIONS OFF
               CXX_VISIBILITY_PRESET hidden
               VISIBILITY_INLINES_HIDDEN ON
               UNITY_BUILD ON
               UNITY_BUILD_BATCH_SIZE 0)
  # A downgrade leaves older headers, which Make and Ninja ignore; a changed flag they do not.
  target_compile_definitions(${name} PRIVATE "IXB_TORCH_VERSION=${BridgeTorch_VERSION}")
  target_link_libraries(${name} PRIVATE ixbridge_internal ${torch})
  if(IXB_HAVE_TORCH_CUDA)
    target_include_directories(${name} SYSTEM PRIVATE "${IXB_TORCH_CUDA_INCLUDE_DIR}")
  endif()
endfunction()
