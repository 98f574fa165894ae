// Lets clang-tidy read the example with the fixtures in place of a toolkit.
#include "../../../examples/own-kernels/gated_norm.cu"
