# The rules of the language: CMake's own for clang, with corex-clang in front of the compiler.
# These variables are not documented, so tests/matrix/cmake holds them to each version of CMake.

include("${CMAKE_CURRENT_LIST_DIR}/../rules.cmake")
include("${CMAKE_CURRENT_LIST_DIR}/../finish.cmake")

if(CMAKE_VERSION VERSION_LESS 3.18) # It knows clang for C and C++ only.
  include(Compiler/Clang)
  __compiler_clang(CUDA)
  set(CMAKE_DEPFILE_FLAGS_CUDA "-MD -MT <OBJECT> -MF <DEPFILE>")
  _ixbridge_cuda_standard_flags()
endif()
include("${CMAKE_ROOT}/Modules/CMakeCUDAInformation.cmake")

_ixbridge_cuda_features()
_ixbridge_cuda_compile_rules()
_ixbridge_cuda_link_rules()
_ixbridge_at_end(_ixbridge_finish_corex_targets)
