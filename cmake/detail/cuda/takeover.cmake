# Puts our modules in the place of those with which CMake sets up its CUDA language.

include_guard(GLOBAL)
cmake_policy(VERSION 3.16...4.0)
include("${CMAKE_CURRENT_LIST_DIR}/compiler.cmake")

# Whether this CMake is the vendor's. Not every build of it says so in its version.
function(_ixbridge_cmake_knows_corex out)
  file(STRINGS "${CMAKE_ROOT}/Modules/CMakeDetermineCUDACompiler.cmake" marks
       REGEX "ivcore|ILUVATAR")
  set(${out} FALSE PARENT_SCOPE)
  if(marks OR CMAKE_VERSION MATCHES "corex")
    set(${out} TRUE PARENT_SCOPE)
  endif()
endfunction()

# Puts our language modules first on the caller's CMAKE_MODULE_PATH.
function(_ixbridge_cuda_offer_modules)
  get_property(folder GLOBAL PROPERTY _IXBRIDGE_CUDA_DIR)
  if(NOT "${folder}/modules" IN_LIST CMAKE_MODULE_PATH)
    set(CMAKE_MODULE_PATH "${folder}/modules" ${CMAKE_MODULE_PATH})
  endif()
  set(CMAKE_MODULE_PATH "${CMAKE_MODULE_PATH}" PARENT_SCOPE)
endfunction()

# Many projects overwrite CMAKE_MODULE_PATH, and would then get NVIDIA's toolkit without a word.
function(_ixbridge_cuda_keep_modules variable access)
  if(access STREQUAL "MODIFIED_ACCESS")
    _ixbridge_cuda_offer_modules()
    set(CMAKE_MODULE_PATH "${CMAKE_MODULE_PATH}" PARENT_SCOPE)
  endif()
endfunction()

# CMake would keep its first answer for ever. Ours follows the SDK, and its probes are remembered.
function(_ixbridge_cuda_forget_compiler)
  file(REMOVE "${CMAKE_BINARY_DIR}/CMakeFiles/${CMAKE_VERSION}/CMakeCUDACompiler.cmake")
endfunction()

# CMake's check_language() asks a separate project, which hears neither CoreX_ROOT nor, in old
# versions, the toolchain file. Where the compiler's variable is set, it asks nothing.
function(_ixbridge_cuda_answer_check_language)
  include(CheckLanguage)
  macro(check_language language)
    if("${language}" STREQUAL "CUDA" AND NOT CMAKE_CUDA_COMPILER_LOADED)
      _ixbridge_cuda_check_compiler()
    endif()
    _check_language(${language})
  endmacro()
endfunction()

function(_ixbridge_cuda_advise_vendors_cmake)
  _ixbridge_find_once(CoreX)
  _ixbridge_cuda_named_compiler(compiler)
  if(compiler STREQUAL "")
    set(compiler "${CoreX_COMPILER}")
  endif()
  if(NOT compiler STREQUAL "")
    set(CMAKE_CUDA_COMPILER "${compiler}" CACHE FILEPATH "CUDA compiler")
  endif()
  _ixbridge_ivcore_names(architectures "${IXBRIDGE_ARCH}")
  if(architectures)
    set(CMAKE_CUDA_ARCHITECTURES "${architectures}" CACHE STRING "CUDA architectures" FORCE)
  endif()
  message(STATUS "This CMake has CoreX's CUDA language of its own, and stays in charge of it")
endfunction()

# CMake reads a toolchain file several times, and again in each try_compile().
function(_ixbridge_cuda_take_over)
  get_property(done GLOBAL PROPERTY _IXBRIDGE_CUDA_TAKEN_OVER)
  set_property(GLOBAL PROPERTY _IXBRIDGE_CUDA_TAKEN_OVER TRUE)
  get_property(in_try_compile GLOBAL PROPERTY IN_TRY_COMPILE)
  get_property(languages GLOBAL PROPERTY ENABLED_LANGUAGES)
  _ixbridge_cmake_knows_corex(vendors_cmake)
  if(vendors_cmake)
    if(NOT done AND NOT in_try_compile)
      _ixbridge_cuda_advise_vendors_cmake()
    endif()
    return()
  endif()

  get_property(ours GLOBAL PROPERTY _IXBRIDGE_COREX_LANGUAGE)
  if(CUDA IN_LIST languages AND NOT ours AND NOT in_try_compile)
    message(FATAL_ERROR "CUDA is enabled already, with ${CMAKE_CUDA_COMPILER}. Include "
                        "CoreXToolchain before that, or name it in CMAKE_TOOLCHAIN_FILE.")
  endif()
  _ixbridge_cuda_offer_modules()
  set(CMAKE_MODULE_PATH "${CMAKE_MODULE_PATH}" PARENT_SCOPE)
  if(NOT done)
    variable_watch(CMAKE_MODULE_PATH _ixbridge_cuda_keep_modules)
    _ixbridge_cuda_answer_check_language()
    if(NOT in_try_compile AND NOT ours)
      _ixbridge_cuda_forget_compiler()
    endif()
  endif()
endfunction()
