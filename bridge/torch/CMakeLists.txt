# All code that calls ATen is one translation unit, since torch's headers cost more to compile
# than all of it. The ixformer and aten providers add their sources to this target.

set(glue barrier.cpp cache_write.cpp tensors.cpp)
if(IXB_HAVE_TORCH_CUDA)
  list(APPEND glue scratch.cpp stream_cuda.cpp)
else()
  list(APPEND glue stream_cpu.cpp)
endif()

add_library(ixbridge_torch OBJECT ${glue})
set_target_properties(
  ixbridge_torch
  PROPERTIES POSITION_INDEPENDENT_CODE ON
             CXX_VISIBILITY_PRESET hidden
             VISIBILITY_INLINES_HIDDEN ON
             UNITY_BUILD ON
             UNITY_BUILD_BATCH_SIZE 0)
target_link_libraries(ixbridge_torch PRIVATE ixbridge_internal BridgeTorch::torch)
if(IXB_HAVE_TORCH_CUDA)
  target_include_directories(ixbridge_torch SYSTEM PRIVATE "${IXB_TORCH_CUDA_INCLUDE_DIR}")
endif()

target_sources(ixbridge PRIVATE "$<TARGET_OBJECTS:ixbridge_torch>")
target_link_libraries(ixbridge PRIVATE BridgeTorch::torch)

# libtorch_cuda registers its kernels as it loads, and nothing is imported from it. A linker that
# drops unneeded libraries would leave a C program with no kernel to run.
foreach(folder IN LISTS BridgeTorch_LIBRARY_DIRS)
  if(IXB_HAVE_TORCH_CUDA AND EXISTS "${folder}/libtorch_cuda.so")
    target_link_options(ixbridge PRIVATE LINKER:--push-state,--no-as-needed
                        "${folder}/libtorch_cuda.so" LINKER:--pop-state)
    break()
  endif()
endforeach()
