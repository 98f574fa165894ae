# CoreX's clang++ as the device compiler. toolchain.cmake lists what this sets.
include_guard(GLOBAL)
include("${CMAKE_CURRENT_LIST_DIR}/../find/packages.cmake")

function(_ixbridge_device_corex_obstacle out compiler)
  set(obstacle "")
  if(NOT CoreX_FOUND)
    set(obstacle "${CoreX_REASON}")
  elseif(compiler STREQUAL "")
    string(CONCAT obstacle "${CoreX_ROOT_DIR} has no bin/clang++, CoreX's device compiler. "
                  "Install the whole SDK, or set IXBRIDGE_DEVICE_COMPILER.")
  elseif(NOT TARGET CoreX::cudart)
    set(obstacle "${CoreX_LIBRARY_DIR} has no libcudart. Install the whole SDK.")
  elseif(NOT CoreX_ARCHITECTURES)
    set(obstacle "${CoreX_ARCHITECTURES_REASON}")
  endif()
  set(${out} "${obstacle}" PARENT_SCOPE)
endfunction()

# An empty compiler stands for the SDK's own.
function(_ixbridge_device_corex compiler)
  _ixbridge_find_once(CoreX)
  if(compiler STREQUAL "")
    set(compiler "${CoreX_COMPILER}")
  endif()
  _ixbridge_device_corex_obstacle(obstacle "${compiler}")
  if(NOT obstacle STREQUAL "")
    set(reason "${obstacle}" PARENT_SCOPE)
    return()
  endif()

  list(TRANSFORM CoreX_ARCHITECTURES PREPEND --cuda-gpu-arch= OUTPUT_VARIABLE flags)
  list(APPEND flags "--cuda-path=${CoreX_ROOT_DIR}" --no-cuda-version-check -O3 -fPIC)
  if(CMAKE_CROSSCOMPILING)
    list(APPEND flags "--target=${CMAKE_SYSTEM_PROCESSOR}-linux-gnu")
    if(CMAKE_SYSROOT)
      list(APPEND flags "--sysroot=${CMAKE_SYSROOT}")
    endif()
  endif()
  # 4.x calls the language ivcore and can crash on cuda; 3.x knows only cuda.
  _ixbridge_device_try(language failure COMPILER "${compiler}" OPTIONS ${flags}
                       VARIANT ivcore OPTIONS -x ivcore VARIANT cuda OPTIONS -x cuda)
  if(language STREQUAL "")
    set(reason "${compiler} ${failure} Check IXBRIDGE_ARCH, and that g++ is installed."
        PARENT_SCOPE)
    return()
  endif()

  set(command "${compiler}" ${flags} -x ${language} PARENT_SCOPE)
  set(architectures "${CoreX_ARCHITECTURES}" PARENT_SCOPE)
  set(host_prefix -Xarch_host PARENT_SCOPE)
  set(toolkit CoreX:: PARENT_SCOPE)
  # A driver that the container's runtime mounts must win over the SDK's copy.
  set(runtime_dirs ${CoreX_DRIVER_DIR} "${CoreX_LIBRARY_DIR}" PARENT_SCOPE)
  set(inputs "${compiler}" "${CoreX_INCLUDE_DIR}/cuda_runtime.h" "${CoreX_cudart_LIBRARY}"
      PARENT_SCOPE)
endfunction()
