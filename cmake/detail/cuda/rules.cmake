# The variables that tell CMake's generators how to compile and link CUDA for CoreX.

include_guard(GLOBAL)
cmake_policy(VERSION 3.16...4.0)
set_property(GLOBAL PROPERTY _IXBRIDGE_COREX_DRIVER "${CMAKE_CURRENT_LIST_DIR}/corex-clang")

# _ixbridge_rule_words(<out> <word>...): the words as a rule's text, for the shell and for Make or
# Ninja before it.
function(_ixbridge_rule_words out)
  set(text "")
  foreach(word IN LISTS ARGN)
    if(word MATCHES "[^-A-Za-z0-9_=./+,:]")
      string(REGEX REPLACE "([\\\"`$])" "\\\\\\1" word "${word}")
      string(REPLACE "$" "$$" word "\"${word}\"")
    endif()
    string(APPEND text " ${word}")
  endforeach()
  string(STRIP "${text}" text)
  set(${out} "${text}" PARENT_SCOPE)
endfunction()

function(_ixbridge_cuda_standard_flags)
  foreach(level IN ITEMS 98 03 11 14 17 20)
    set(CMAKE_CUDA${level}_STANDARD_COMPILE_OPTION -std=c++${level} PARENT_SCOPE)
  endforeach()
endfunction()

function(_ixbridge_cuda_features)
  set(features "")
  foreach(level IN ITEMS 98 03 11 14 17 20 23 26)
    if(CMAKE_CUDA${level}_STANDARD_COMPILE_OPTION)
      set(CMAKE_CUDA${level}_COMPILE_FEATURES cuda_std_${level} PARENT_SCOPE)
      list(APPEND features cuda_std_${level})
      # As with nvcc, there is no GNU dialect. In it, libstdc++ uses __float128, which cards lack.
      set(CMAKE_CUDA${level}_EXTENSION_COMPILE_OPTION
          "${CMAKE_CUDA${level}_STANDARD_COMPILE_OPTION}" PARENT_SCOPE)
    endif()
  endforeach()
  list(REMOVE_ITEM features cuda_std_98)
  set(CMAKE_CUDA_COMPILE_FEATURES "${features}" PARENT_SCOPE)
  set(CMAKE_CUDA_STANDARD_DEFAULT 17 PARENT_SCOPE)
  if(CMAKE_VERSION VERSION_LESS 3.18) # The default must be one that CMake knows.
    set(CMAKE_CUDA_STANDARD_DEFAULT 14 PARENT_SCOPE)
  endif()
  set(CMAKE_CUDA_EXTENSIONS_DEFAULT OFF PARENT_SCOPE)
  # A project may turn on link-time optimisation for all targets. CUDA sources then go without.
  set(_CMAKE_CUDA_IPO_SUPPORTED_BY_CMAKE YES PARENT_SCOPE)
  set(_CMAKE_CUDA_IPO_MAY_BE_SUPPORTED_BY_COMPILER YES PARENT_SCOPE)
  set(CMAKE_CUDA_COMPILE_OPTIONS_IPO "" PARENT_SCOPE)
  foreach(step IN ITEMS CREATE APPEND FINISH)
    set(CMAKE_CUDA_ARCHIVE_${step}_IPO "${CMAKE_CUDA_ARCHIVE_${step}}" PARENT_SCOPE)
  endforeach()
  # The runtime finds kernels in the device image by name, so nothing there is hidden.
  set(CMAKE_CUDA_COMPILE_OPTIONS_VISIBILITY -Xcompiler=-fvisibility= PARENT_SCOPE)
  set(CMAKE_CUDA_COMPILE_OPTIONS_VISIBILITY_INLINES_HIDDEN "" PARENT_SCOPE)
endfunction()

# finish.cmake adds the architectures and separable compilation to each target's flags, since Make
# compiles again when flags change, but not when a rule does.
function(_ixbridge_cuda_compile_rules)
  get_property(driver GLOBAL PROPERTY _IXBRIDGE_COREX_DRIVER)
  get_property(flags GLOBAL PROPERTY _IXBRIDGE_COREX_FLAGS)
  # A launcher such as ccache gives up on a language that it does not know.
  string(REPLACE ";-x;" ";--corex-language=" flags "${flags}")
  get_property(enabled_by_our_commands GLOBAL PROPERTY _IXBRIDGE_CUDA_SHARED)
  if(enabled_by_our_commands)
    list(APPEND flags --corex-whole-values)
  endif()
  _ixbridge_rule_words(start "${driver}" "--corex-compiler=${CMAKE_CUDA_COMPILER}" ${flags})
  string(APPEND start " <DEFINES> <INCLUDES> <FLAGS>")
  set(files "<SOURCE> -o <OBJECT>")
  set(CMAKE_CUDA_COMPILE_OBJECT "${start} <CUDA_COMPILE_MODE> ${files}" PARENT_SCOPE)
  set(CMAKE_CUDA_COMPILE_WHOLE_COMPILATION "${start} -c ${files}" PARENT_SCOPE)
  set(CMAKE_CUDA_COMPILE_SEPARABLE_COMPILATION "${start} -c ${files}" PARENT_SCOPE)
  set(CMAKE_CUDA_COMPILE_PTX_COMPILATION "${start} --cuda-device-only -S ${files}" PARENT_SCOPE)
  set(_CMAKE_CUDA_RDC_FLAG "" PARENT_SCOPE)
  set(CMAKE_CUDA_COMPILER_HAS_DEVICE_LINK_PHASE FALSE PARENT_SCOPE)
endfunction()

function(_ixbridge_cuda_link_rules)
  get_property(driver GLOBAL PROPERTY _IXBRIDGE_COREX_DRIVER)
  get_property(runtime GLOBAL PROPERTY _IXBRIDGE_COREX_RUNTIME)
  get_filename_component(folder "${runtime}" DIRECTORY)
  _ixbridge_rule_words(start "${driver}" "--corex-compiler=${CMAKE_CUDA_COMPILER}"
                       "--corex-linker=${CMAKE_CUDA_HOST_LINK_LAUNCHER}")
  # As with nvcc, a project may link the toolkit's libraries by their bare names.
  set(last "-L${folder}")
  set(CMAKE_CUDA_IMPLICIT_LINK_DIRECTORIES "${folder}" PARENT_SCOPE)
  set(implicit stdc++ m)
  if(CMAKE_VERSION VERSION_LESS 3.17) # It has no CUDA_RUNTIME_LIBRARY.
    list(APPEND last "${runtime}")
    list(PREPEND implicit "${runtime}")
  endif()
  set(CMAKE_CUDA_IMPLICIT_LINK_LIBRARIES "${implicit}" PARENT_SCOPE)
  set(CMAKE_CUDA_RUNTIME_LIBRARY_DEFAULT SHARED PARENT_SCOPE)
  set(CMAKE_CUDA_RUNTIME_LIBRARY_LINK_OPTIONS_SHARED "${runtime}" PARENT_SCOPE)
  set(CMAKE_CUDA_RUNTIME_LIBRARY_LINK_OPTIONS_STATIC "${runtime}" PARENT_SCOPE)
  set(CMAKE_CUDA_RUNTIME_LIBRARY_LINK_OPTIONS_NONE "" PARENT_SCOPE)

  _ixbridge_rule_words(last ${last})
  set(files "<OBJECTS> -o <TARGET> <LINK_LIBRARIES> ${last}")
  set(shared "${start} -fPIC -shared <LINK_FLAGS> <SONAME_FLAG><TARGET_SONAME> ${files}")
  set(CMAKE_CUDA_LINK_EXECUTABLE "${start} <LINK_FLAGS> ${files}" PARENT_SCOPE)
  set(CMAKE_CUDA_CREATE_SHARED_LIBRARY "${shared}" PARENT_SCOPE)
  set(CMAKE_CUDA_CREATE_SHARED_MODULE "${shared}" PARENT_SCOPE)
endfunction()
