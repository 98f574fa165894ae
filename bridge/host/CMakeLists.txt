option(IXBRIDGE_OPENMP "Spread host operators over threads, if OpenMP is found" ON)
option(IXBRIDGE_CBLAS "Use CBLAS for host GEMM, if it is found" ON)

target_sources(ixbridge PRIVATE ${IXB_SOURCES} matmul.c matmul_blas.c parallel.c vector.c)
target_link_libraries(ixbridge PRIVATE m)

set(flags_baseline "")
set(flags_avx2 -mavx2 -mfma -mf16c)
set(flags_avx512 -mavx512f -mavx512bw -mavx512vl -mfma -mf16c)
set(instruction_sets baseline)
if(CMAKE_SYSTEM_PROCESSOR MATCHES "^(x86_64|amd64|AMD64)$" AND CMAKE_SIZEOF_VOID_P EQUAL 8)
  list(APPEND instruction_sets avx2 avx512)
endif()
# scalar.h rounds by adding a constant, which -ffast-math among the user's flags would undo.
set_source_files_properties(vector_maps.c PROPERTIES COMPILE_OPTIONS
                                                     "-fno-fast-math;-fno-trapping-math")
set_source_files_properties(
  vector_sums.c PROPERTIES COMPILE_OPTIONS
                           "-fassociative-math;-fno-signed-zeros;-fno-trapping-math")
# Distributions build at -O2, where gcc does not vectorise these loops. Their "noopt" is -O0.
set(optimise "$<$<NOT:$<CONFIG:Debug>>:-O3>")
if(" ${CMAKE_C_FLAGS} " MATCHES " -O0 ")
  set(optimise "")
endif()
foreach(name IN LISTS instruction_sets)
  add_library(ixbridge_${name} OBJECT vector_maps.c vector_products.c vector_sums.c)
  set_target_properties(ixbridge_${name} PROPERTIES POSITION_INDEPENDENT_CODE ON
                                                    C_VISIBILITY_PRESET hidden)
  target_compile_definitions(ixbridge_${name} PRIVATE VECTOR_SET=${name})
  target_compile_options(ixbridge_${name} PRIVATE ${flags_${name}} ${optimise})
  target_link_libraries(ixbridge_${name} PRIVATE ixbridge_internal)
  target_sources(ixbridge PRIVATE "$<TARGET_OBJECTS:ixbridge_${name}>")
endforeach()

if(TARGET ixbridge_avx512)
  include(CheckCSourceCompiles)
  set(CMAKE_REQUIRED_QUIET ON)
  # binutils knows this instruction from 2.33 on, and clang from 9.
  check_c_source_compiles("int main(void) { __asm__(\"vdpbf16ps %zmm0, %zmm1, %zmm2\"); }"
                          IXB_HAVE_AVX512_BF16)
  if(IXB_HAVE_AVX512_BF16)
    target_compile_definitions(ixbridge_avx512 PRIVATE HAVE_VDPBF16PS)
    target_compile_definitions(ixbridge PRIVATE IXB_HAVE_AVX512_BF16)
  endif()
endif()

# Both are linked by name. A conda torch brings its own copies, which are then the ones that load;
# given the system's paths, CMake would warn of that.
if(IXBRIDGE_OPENMP)
  find_package(OpenMP QUIET COMPONENTS C)
  if(OpenMP_C_FOUND)
    separate_arguments(openmp_flags UNIX_COMMAND "${OpenMP_C_FLAGS}")
    target_compile_options(ixbridge PRIVATE ${openmp_flags})
    target_link_options(ixbridge PRIVATE ${openmp_flags})
  endif()
endif()

# The reference BLAS is slower than our own loops, so only tuned ones are looked for.
if(IXBRIDGE_CBLAS)
  find_library(IXBRIDGE_CBLAS_LIBRARY NAMES openblas flexiblas blis DOC "A library with CBLAS")
  find_path(IXBRIDGE_CBLAS_INCLUDE_DIR cblas.h PATH_SUFFIXES openblas flexiblas blis)
  mark_as_advanced(IXBRIDGE_CBLAS_LIBRARY IXBRIDGE_CBLAS_INCLUDE_DIR)
  if(IXBRIDGE_CBLAS_LIBRARY MATCHES "\\.so" AND IXBRIDGE_CBLAS_INCLUDE_DIR)
    target_compile_definitions(ixbridge PRIVATE IXB_HAVE_CBLAS)
    target_include_directories(ixbridge SYSTEM PRIVATE "${IXBRIDGE_CBLAS_INCLUDE_DIR}")
    get_filename_component(folder "${IXBRIDGE_CBLAS_LIBRARY}" DIRECTORY)
    get_filename_component(name "${IXBRIDGE_CBLAS_LIBRARY}" NAME)
    target_link_directories(ixbridge PRIVATE "${folder}")
    target_link_libraries(ixbridge PRIVATE "-l:${name}")
  endif()
endif()
