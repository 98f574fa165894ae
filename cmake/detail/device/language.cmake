# _ixbridge_device_enable_language(): enables CUDA with the caller's device_* toolchain, for a
# project that has not. CMake's own modules serve nvcc, and so do those of the vendor's CMake.
#
# A language that is enabled inside a function is lost when it returns. So its variables are copied
# to the cache, where every directory sees them, and are taken out again at the next configure.

include_guard(GLOBAL)
cmake_policy(VERSION 3.16...4.0)
include("${CMAKE_CURRENT_LIST_DIR}/../cuda/takeover.cmake")

function(_ixbridge_device_enable_language)
  get_property(shared GLOBAL PROPERTY _IXBRIDGE_CUDA_SHARED)
  if(CMAKE_CUDA_COMPILER_LOADED OR shared)
    return()
  endif()
  set_property(GLOBAL PROPERTY _IXBRIDGE_CUDA_SHARED TRUE)
  foreach(name IN LISTS _IXBRIDGE_CUDA_VARIABLES)
    unset(${name} CACHE)
  endforeach()
  get_property(languages GLOBAL PROPERTY ENABLED_LANGUAGES)
  if(NOT CUDA IN_LIST languages)
    _ixbridge_device_name_compilers()
  endif()
  _ixbridge_cmake_knows_corex(vendors_cmake)
  if(device_kind STREQUAL "nvcc")
    set(CMAKE_CUDA_ARCHITECTURES OFF) # Or CMake would cache nvcc's default as if it were asked for.
  elseif(vendors_cmake AND device_architectures)
    set(CMAKE_CUDA_ARCHITECTURES "${device_architectures}")
  elseif(NOT vendors_cmake)
    _ixbridge_cuda_offer_modules()
  endif()
  list(GET device_command 0 CMAKE_CUDA_COMPILER)
  set(IXBRIDGE_DEVICE_COMPILER "${CMAKE_CUDA_COMPILER}") # The one that was probed, not CUDACXX.

  get_cmake_property(before VARIABLES)
  enable_language(CUDA)
  # The project's own compiler still links its targets, with the libraries that we name.
  set(CMAKE_CUDA_LINKER_PREFERENCE_PROPAGATES 0)
  set(CMAKE_CUDA_IMPLICIT_LINK_LIBRARIES "")
  set(CMAKE_CUDA_RUNTIME_LIBRARY_DEFAULT NONE)
  if(device_kind STREQUAL "corex")
    set(CMAKE_CUDA_IMPLICIT_LINK_DIRECTORIES "")
  endif()
  # target.cmake gives the standard, since CMake 3.16 knows no C++17 for CUDA.
  set(CMAKE_CUDA_STANDARD_DEFAULT "")
  _ixbridge_device_share_variables("${before}")
endfunction()

function(_ixbridge_device_name_compilers)
  list(GET device_command 0 compiler)
  set(choice "${compiler};${device_host_compiler}")
  if(device_kind STREQUAL "corex" OR NOT choice STREQUAL "${_IXBRIDGE_CUDA_CHOICE}")
    _ixbridge_cuda_forget_compiler()
  endif()
  set(_IXBRIDGE_CUDA_CHOICE "${choice}" CACHE INTERNAL "The compilers that CUDA was enabled with")
  _ixbridge_cuda_cache_compiler("${compiler}")
  if(device_host_compiler)
    set(CMAKE_CUDA_HOST_COMPILER "${device_host_compiler}" CACHE FILEPATH "nvcc's host compiler"
        FORCE)
  endif()
endfunction()

function(_ixbridge_device_share_variables before)
  get_cmake_property(names VARIABLES)
  get_cmake_property(cached CACHE_VARIABLES)
  list(REMOVE_ITEM names ${before} ${cached})
  list(FILTER names INCLUDE REGEX "^_?CMAKE_.*CUDA")
  # These would tell a later enable_language(CUDA) that it has nothing to do.
  list(FILTER names EXCLUDE REGEX "_(LOADED|INIT|ID_RUN|WORKS|FORCED|HOST_COMPILER)$")
  foreach(name IN LISTS names)
    if(NOT "${${name}}" MATCHES "\n")
      set(${name} "${${name}}" CACHE INTERNAL "")
    endif()
  endforeach()
  set(_IXBRIDGE_CUDA_VARIABLES "${names}" CACHE INTERNAL "The CUDA language's variables")
endfunction()
