#!/bin/bash
# Test fixture: stands in for CoreX's clang++. It takes that compiler's flags and has the host's C++
# compiler build device sources against the CPU emulation. install_toolchain fills in the settings.
set -eu
generation='@GENERATION@'
host_compiler='@HOST_COMPILER@'
root=$(dirname "$(dirname "$(readlink -f "$0")")")

fail() {
    echo "clang++: error: $1" >&2
    exit 1
}

print_version() {
    case $generation in
    3) echo "clang version 16.0.6" ;;
    *) echo "clang version 18.1.8 (4.4.0 862f87fe94c5eaa2928bda965ed6abb85a25eb7c)" ;;
    esac
    printf 'Target: %s-unknown-linux-gnu\nThread model: posix\n' "$(uname -m)"
    echo "InstalledDir: $root/bin"
}

set_language() {
    case $generation:$1 in
    3:cuda | 4:ivcore) device=yes language=c++ ;;
    3:ivcore) fail "language not recognized: 'ivcore'" ;;
    4:cuda) fail "clang frontend command failed due to signal (use -v to see invocation)" ;;
    *) language=$1 ;;
    esac
    passed+=(-x "$language")
}

add_architecture() {
    case $generation:$1 in
    ?:ivcore1[01] | ?:ivcore20 | 4:ivcore30) architectures+=("$1") ;;
    *) fail "unsupported CUDA gpu architecture: $1" ;;
    esac
}

# Whether a real SDK links device code is not known. The two stand-ins give both answers.
allow_relocatable() {
    [[ $generation == 4 ]] || fail "unsupported option '-fgpu-rdc'"
    relocatable=yes
}

# Relocatable device code registers itself through a function that only this compiler's link adds.
link_device_code() {
    exec "$host_compiler" -fPIC -x c - -x none "${passed[@]}" "${written[@]}" <<<'
        void **__cudaRegisterFatBinary(void *image);
        void **__cudaRegisterLinkedBinary(void *image) { return __cudaRegisterFatBinary(image); }'
}

relocatable=no device=no language=none cuda_path=$root source=/dev/null output=
passed=() architectures=()
while (($#)); do
    case $1 in
    --version) print_version && exit ;;
    -x) set_language "$2" && shift ;;
    -x*) set_language "${1#-x}" ;;
    --cuda-gpu-arch=* | --offload-arch=*) add_architecture "${1#*=}" ;;
    --cuda-path=*) cuda_path=${1#*=} ;;
    --no-cuda-version-check | -cl-single-precision-constant | -cl-fast-relaxed-math) ;;
    -fuse-cuid=* | -Qunused-arguments | -fgpu-flush-denormals-to-zero | --gcc-install-dir=*) ;;
    -fcolor-diagnostics) ;;
    -fgpu-rdc) allow_relocatable ;;
    -mllvm | -Xclang | -Xarch_device) shift ;;
    -Xarch_host) passed+=("$2") && shift ;;
    -arch* | -gencode* | -Xcompiler* | -ccbin* | *extended-lambda | --expt-* | *use_fast_math | \
        -lineinfo | -rdc* | -Xptxas* | -fno-gnu-unique)
        fail "unknown argument: '$1'"
        ;;
    -O[23]) passed+=(-O1) ;; # the kernels compile in half the time
    -o) output=$2 && shift ;;
    -MF | -MT | -MQ | -include) passed+=("$1" "$2") && shift ;;
    *.cu)
        [[ $language != none ]] || set_language cuda
        passed+=("$1") source=$1
        ;;
    *) passed+=("$1") ;;
    esac
    shift
done

written=()
[[ -z $output ]] || written=(-o "$output")
[[ $device:$relocatable != no:yes ]] || link_device_code
[[ $device == yes ]] || exec "$host_compiler" "${passed[@]}" "${written[@]}"
[[ -f $cuda_path/include/cuda_runtime.h ]] ||
    fail "cannot find CUDA installation; provide its path via '--cuda-path'"
[[ -z $output || " ${passed[*]} " != *" -E "* ]] ||
    fail "cannot specify -o when generating multiple output files"

((${#architectures[@]})) || architectures=("ivcore1$((generation - 3))")
# Every architecture claims to be sm_30, so that code behind a test of __CUDA_ARCH__ vanishes.
defines=(-D__CUDACC__ -D__CUDA__ -D__CUDA_ARCH__=300 -D__ILUVATAR__)
# With these, torch's headers would want a whole toolkit. They are also slow to optimise.
! grep -qE '#include <(ATen|torch)/' "$source" || defines=(-D__ILUVATAR__) passed+=(-O0)
[[ $relocatable == no ]] || defines+=(-D__cudaRegisterFatBinary=__cudaRegisterLinkedBinary)
targets=
for name in "${architectures[@]}"; do
    targets+="\"bi-iluvatar-ilurt--ivcore-${name:6:1}-${name:7:1}-0\\0\""
done
defines+=("-DEMULATION_TARGETS=$targets")
defines+=("-DEMULATION_ARCHITECTURES=\"$(printf '%s,' "${architectures[@]}")\"")
compile=("$host_compiler" -std=c++14 "${defines[@]}" -I"$root/share/stand-in/torch"
    -isystem "$cuda_path/include" -include fatbin.h "${passed[@]}" -Wno-unknown-pragmas)
[[ " ${passed[*]} " != *" -E "* ]] || exec "${compile[@]}"
if ! grep -q '<<<' "$source"; then
    [[ $output == */variant.out && " ${passed[*]} " == *" -c "* ]] ||
        exec "${compile[@]}" "${written[@]}"
    # Nothing reads a probe's object, and the front end alone takes a fifth of the time.
    "${compile[@]}" -fsyntax-only
    exec "$host_compiler" -c -x assembler /dev/null "${written[@]}"
fi

# C++ has no launch syntax, so each launch becomes a call; see cuda_runtime.h.
kept=()
for flag in "${passed[@]}"; do
    [[ ! $flag =~ ^-(std=|f|g|W) ]] || kept+=("$flag")
done
set -o pipefail
"${compile[@]}" -E |
    perl -pe 's/([\w:]+(?:<[^;()]*?>)?)\s*<<</emulation::chevrons([](auto... all) { $1(all...); }, /
        and $launching = 1; $launching and s/>>>/)/ and $launching = 0' |
    "$host_compiler" -std=c++14 "${kept[@]}" -Wno-unknown-pragmas -x c++-cpp-output -c - "${written[@]}"
