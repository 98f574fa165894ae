# CMake 4 runs this last when CUDA is enabled. Its own module would write the compiler's file anew,
# without what compiler.cmake.in puts there.
