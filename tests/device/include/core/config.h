/* The unit tests take scratch memory from the device provider, whatever this build found. */
#define IXB_HAVE_DEVICE 1
#define IXB_HAVE_TORCH_CUDA 0
