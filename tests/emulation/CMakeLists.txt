add_library(cuda_emulation STATIC card.c cublas.c cuinfer.c driver.c event.c fibre.c gemm.c
                                  grid.c matrix.c memory.c stream.c)
target_include_directories(cuda_emulation PUBLIC include)
target_link_libraries(cuda_emulation PUBLIC -pthread)
# Only the libraries' GEMM touches tensors. The scheduler is left fast.
target_compile_options(cuda_emulation PRIVATE -O2)
string(REPLACE ";" " " sanitizers "${IXB_SANITIZERS}")
set_source_files_properties(gemm.c PROPERTIES COMPILE_FLAGS "${sanitizers}")

ixbridge_unit_test(emulation SOURCES test_emulation.c LIBRARIES cuda_emulation m)
target_include_directories(emulation PRIVATE "${PROJECT_SOURCE_DIR}/bridge")
