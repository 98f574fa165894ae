# What the kernels need of a toolkit. Configure probes exactly what the build then compiles.

# Every function that they call. tests/device/test_subset.py keeps the lists whole.
set(IXB_DEVICE_cudart_FUNCTIONS
    cudaDeviceGetAttribute cudaEventCreateWithFlags cudaEventDestroy cudaEventQuery cudaEventRecord
    cudaFree cudaGetDevice cudaGetErrorString cudaGetLastError cudaLaunchKernel cudaMalloc
    cudaMemcpyAsync cudaSetDevice cudaStreamSynchronize cudaStreamWaitEvent)
set(IXB_DEVICE_cuinfer_FUNCTIONS cuinferCustomGemm cuinferCreate)
set(IXB_DEVICE_cublas_FUNCTIONS cublasGemmEx cublasCreate_v2 cublasSetStream_v2 cublasSetMathMode)

# The toolkit's headers that they include. If one changes, they are probed again.
set(IXB_DEVICE_HEADERS cuda_runtime.h cuda_runtime_api.h cuda_fp16.h cublas_v2.h ixinfer.h)

# _ixbridge_device_sources_of(<out> <source>...): those operators' sources and all that they link,
# relative to bridge/.
function(_ixbridge_device_sources_of out)
  set(sources device/run.cu device/allocator.cu ${ARGN})
  if(sources MATCHES "/(linear|group_gemm|fused_experts)")
    list(APPEND sources device/gemm_kernels.cu device/gemm_library.cu)
  endif()
  if(sources MATCHES "/(group_gemm|fused_experts)_matrix\\.cu")
    list(APPEND sources device/gemm_matrix.cu)
  endif()
  if(sources MATCHES "/group_gemm")
    list(APPEND sources device/gemm_groups.cu)
  endif()
  if(sources MATCHES "/(moe_gen_idx|fused_experts)")
    list(APPEND sources device/sort.cu)
  endif()
  if(sources MATCHES "/(moe_combine_result|fused_experts)")
    list(APPEND sources device/combine.cu)
  endif()
  if(sources MATCHES "rms_norm\\.cu")
    list(APPEND sources device/norm.cu)
  endif()
  set(${out} "${sources}" PARENT_SCOPE)
endfunction()

# _ixbridge_device_definitions(<out> <feature>...)
function(_ixbridge_device_definitions out)
  string(TOUPPER "${ARGN}" definitions)
  list(TRANSFORM definitions PREPEND IXB_DEVICE_)
  set(${out} "${definitions}" PARENT_SCOPE)
endfunction()

# The flags for the caller's device_* toolchain, the standard first. No part of the C++ runtime is
# needed, so a bridge without torch stays a C library.
function(_ixbridge_device_kernel_options out)
  if(device_kind STREQUAL "nvcc")
    set(flags -std=c++14 -Xcompiler=-fno-exceptions,-fno-threadsafe-statics,-fvisibility=hidden)
  else()
    # The runtime finds kernels in the device image by name, so nothing there is hidden.
    set(flags -std=c++17 -fno-exceptions -fno-threadsafe-statics -Xarch_host -fvisibility=hidden)
    # This pass of LLVM's cuts each load of 16 bytes into four.
    set(whole_loads -mllvm -disable-vector-combine)
    _ixbridge_device_takes(taken "${device_command}" ${whole_loads})
    if(taken)
      list(APPEND flags ${whole_loads})
    endif()
  endif()
  set(${out} "${flags}" PARENT_SCOPE)
endfunction()
