# The glue to torch. The ixformer and aten providers add their sources to its target.

include(unit.cmake)

set(glue barrier.cpp cache_write.cpp tensors.cpp)
if(IXB_HAVE_TORCH_CUDA)
  list(APPEND glue scratch.cpp stream_cuda.cpp)
else()
  list(APPEND glue stream_cpu.cpp)
endif()

_ixbridge_torch_unit(ixbridge_torch BridgeTorch::torch ${glue})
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
