#include "names/lore.h"

#include "common/path.h"

#include <fnmatch.h>

// The mangled names within some namespaces, each given with its length.
#define IN_NAMESPACES(names) "_Z*([A-Z])@(" names ")*"
#define LIBRARY(stems) "lib@(" stems ")?(-+([0-9a-f])).so*" // wheels add a hash to the name
#define NVIDIA(stems, names)                                                                       \
    { .libraries = LIBRARY(stems), .symbols = (names), .traits = LORE_CLOSED | LORE_TORCH_PRELOADS }
#define RUNTIME(stems, names, more_traits, what, option)                                           \
    {                                                                                              \
        .libraries = LIBRARY(stems), .symbols = (names), .traits = (more_traits),                  \
        .cause = "not-linked", .reason = "it belongs to " what ", which is not linked",            \
        .fix = "pass " option " to the link as well"                                               \
    }
#define HOST(program, names)                                                                       \
    {                                                                                              \
        .symbols = "@(" names ")", .cause = "host",                                                \
        .reason = "the file is a plug-in of " program ", which was not named",                     \
        .fix = "pass --host with the path of " program                                             \
    }
#define GLIBC(minor, names)                                                                        \
    { .symbols = "@(" names ")", .glibc_minor = (minor), .cause = "newer-libc" }

// clang-format off
static const struct lore lore_table[] = {
    {.libraries = "lib@(c10|torch.|torch_)*", .traits = LORE_TORCH,
     .symbols = "@(" IN_NAMESPACES("2at|3c10|4c10d|5torch|6caffe2") "|aoti_torch_*|"
                "?(_Z+([0-9]))THP*|_ZN8pybind116detail11type_casterIN@(2at|3c10)*)"},

    // Drivers and SDKs
    {.libraries = "libcuda.so*", .symbols = "@(cu[A-Z]|cudbg|ixdrv)*", .traits = LORE_CLOSED},
    {.libraries = "libixml.so*", .symbols = "@(nvml|ixml)*", .traits = LORE_CLOSED},
    {.libraries = "libnvidia-ml.so*", .symbols = "nvml*", .traits = LORE_CLOSED},
    {.libraries = "libixthunk.so*", .traits = LORE_CLOSED,
     .symbols = "!(_Z*|Py*|_Py*|ixb_*|cuinfer*|cuda*|__cuda*)"},
    {.libraries = "libcuinfer.so*", .symbols = "*cuinfer*"},
    {.symbols = "@(__cudaRegisterLinkedBinary|__fatbinwrap_|fatbinData)*", .cause = "device-link",
     .reason = "its device code is relocatable (-dc or -rdc), and the device link was left out",
     .fix = "link with nvcc, add the object of `nvcc -dlink`, or compile without -rdc"},
    RUNTIME("cudart", "?(__)cuda[A-Z]*", LORE_TORCH_PRELOADS, "CUDA's runtime (libcudart)",
            "-lcudart"),
    NVIDIA("cublas|cublasLt", "*[cC]ublas*"),
    NVIDIA("cudnn", "*cudnn*"),
    NVIDIA("cufft", "*cufft*"),
    NVIDIA("cufile", "cuFile*"),
    NVIDIA("cupti", "@(cupti|Initialize)*"),
    NVIDIA("curand", "*curand*"),
    NVIDIA("cusolver", "*cusolver*"),
    NVIDIA("cusparse|cusparseLt", "*cusparse*"),
    NVIDIA("nccl", "*nccl*"),
    NVIDIA("nvJitLink", "*nvJitLink*"),
    NVIDIA("nvrtc", "*nvrtc*"),
    NVIDIA("nvToolsExt", "nvtx*"),
    {.libraries = "libmpi*", .symbols = "@(?(P)MPI_*|mpi_*|ompi_*|" IN_NAMESPACES("3MPI") ")"},

    // Python
    {.symbols = "_Py_@(MergeZeroLocalRefcount|DecRefShared)", .cause = "free-threaded",
     .reason = "only a free-threaded Python has it",
     .fix = "build against the headers of this interpreter, or run a free-threaded one"},
    {.traits = LORE_STABLE_ABI,
     .symbols = "_Py@(*_SizeT|_CheckRecursiveCall|_Dealloc|_DecRef|_IncRef|_NegativeRefcount|"
                "_RefTotal|_SetRefcnt|_SwappedOp|_@(None|True|False|NotImplemented)Struct|"
                "_EllipsisObject|Err_BadInternalCall|Object_?(GC_)New?(Var)|Object_GC_Resize|"
                "State_AddModule|ThreadState_@(Init|Prealloc)|Weakref_*Type)"},
    {.libraries = "libpython*", .symbols = "@(Py|_Py|PY_)*", .traits = LORE_CLOSED},

    // Programs that take plug-ins
    HOST("node", "napi_*|node_api_*|node_module_register|" IN_NAMESPACES("2v8|4node")),
    HOST("perl", "Perl_*|PerlIO_*|PL_*"),
    HOST("postgres", "palloc*|pfree|errstart*|errfinish|errmsg*|errcode|pg_detoast_datum*|"
                     "CurrentMemoryContext|SPI_*"),

    // The compilers' runtimes
    RUNTIME("omp|iomp5", "@(__kmpc_|kmp_)*", 0, "clang's OpenMP runtime (libomp)", "-fopenmp"),
    RUNTIME("gomp|omp|iomp5", "@(GOMP_|GOACC_|omp_)*", 0, "the OpenMP runtime (libgomp)",
            "-fopenmp"),
    {.libraries = LIBRARY("asan|clang_rt.asan*"), .symbols = "__asan_*",
     .traits = LORE_FIRST_TO_LOAD, .cause = "not-linked",
     .reason = "it belongs to AddressSanitizer's runtime (libasan), which is not loaded",
     .fix = "start the program with that runtime in LD_PRELOAD, or build without -fsanitize"},
    RUNTIME("ubsan|asan|clang_rt.*", "__ubsan_*", 0, "UBSan's runtime (libubsan)",
            "-fsanitize=undefined (and clang's -shared-libsan)"),
    {.libraries = LIBRARY("[atl]san|hwasan|clang_rt.*"), .cause = "not-linked",
     .symbols = "__@(tsan|msan|lsan|hwasan|sanitizer)_*",
     .reason = "it belongs to a sanitizer's runtime, such as libtsan, which is not loaded",
     .fix = "load it from a program built with the same -fsanitize, or build without that"},
    RUNTIME("gcov", "@(__gcov_|llvm_gcda_|llvm_gcov_)*", 0, "the coverage runtime", "--coverage"),
    RUNTIME("gfortran", "_gfortran_*", 0, "gfortran's runtime (libgfortran)", "-lgfortran"),
    {.libraries = "libc++.so*", .symbols = IN_NAMESPACES("St3__1"), .cause = "standard-library",
     .reason = "it was compiled against libc++, which is not linked",
     .fix = "pass -stdlib=libc++ to the link as well, or compile without it"},

    // C libraries
    {.libraries = "@(libc.musl-*|ld-musl-*|libc.so|ld-uClibc*)", .traits = LORE_OTHER_LIBC},
    GLIBC(38, "__isoc23_*|?(__)@(str|wcs)l@(cpy|cat)?(_chk)"),
    GLIBC(36, "arc4random?(_buf|_uniform)|pidfd_@(open|getfd|send_signal)"),
    GLIBC(35, "_dl_find_object|epoll_pwait2"),
    GLIBC(34, "closefrom|close_range|execveat|_Fork"),
    GLIBC(33, "?([fl])stat?(64)|fstatat?(64)|mknod?(at)|mallinfo2"),
    GLIBC(32, "__libc_single_threaded|@(strerror|sig)@(name|desc|descr|abbrev)_np"),
    GLIBC(30, "gettid|getdents64|pthread_*_clock*|sem_clockwait"),
    GLIBC(28, "fcntl64|statx|renameat2"),
    GLIBC(27, "memfd_create|copy_file_range"),
    GLIBC(26, "reallocarray"),
    GLIBC(25, "getrandom|getentropy|explicit_bzero"),
    GLIBC(18, "__cxa_thread_atexit_impl"),

    {.traits = LORE_REPLACEABLE,
     .symbols = "@(?(__libc_)@(malloc|calloc|realloc|free|cfree|memalign|valloc|pvalloc)|"
                "posix_memalign|aligned_alloc|malloc_usable_size|_Z@(nw|na|dl|da)*|"
                "*@(xerbla|XERBLA)*|matherr|main|yywrap|ompt_start_tool|"
                "mkl_*|" // the threading layer overrides the core
                "?(_)obstack_*|argp_*|getopt*|?(d|dc)?(n)gettext)"}, // gnulib's copies of glibc's
};
// clang-format on

static bool glob_lists(const char *glob, const char *name) {
    return glob && fnmatch(glob, name, FNM_EXTMATCH) == 0;
}

bool lore_lists_library(const struct lore *lore, const char *path) {
    return glob_lists(lore->libraries, path_name(path));
}

bool lore_lists_symbol(const struct lore *lore, const char *name) {
    return glob_lists(lore->symbols, name);
}

// With a trait, only the rows that have it are tried.
static const struct lore *first_row(bool (*lists)(const struct lore *, const char *),
                                    const char *name, unsigned trait) {
    for (size_t i = 0; i < COUNT_OF(lore_table); i++)
        if ((lore_table[i].traits & trait) == trait && lists(&lore_table[i], name))
            return &lore_table[i];
    return NULL;
}

const struct lore *lore_of_library(const char *path) {
    return first_row(lore_lists_library, path, 0);
}

bool lore_library_has(const char *path, enum lore_trait trait) {
    return first_row(lore_lists_library, path, trait) != NULL;
}

bool lore_symbol_has(const char *name, enum lore_trait trait) {
    return first_row(lore_lists_symbol, name, trait) != NULL;
}

const struct lore *lore_explaining(const char *name) {
    for (size_t i = 0; i < COUNT_OF(lore_table); i++)
        if (lore_table[i].cause && lore_lists_symbol(&lore_table[i], name))
            return &lore_table[i];
    return NULL;
}
