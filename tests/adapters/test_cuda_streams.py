"""The code that only a torch with CUDA runs. tests/matrix/cuda-torch links it to a real one."""

import sysconfig
from pathlib import Path

from adapters import compiling
from support import host
from support.sdk_files import write


def test_the_barrier_and_the_stream_guard_on_a_pretend_card(tmp_path):
    unit = Path(__file__).with_name("barrier_test.cpp")
    program, libraries = tmp_path / "barrier_test", compiling.torch_folder() / "lib"
    sanitizers = ["-fsanitize=address,undefined", "-fno-sanitize-recover=all"]
    # No cudart: the bridge must import nothing from it.
    link = [f"-L{libraries}", f"-Wl,-rpath,{libraries}", "-ltorch_cpu", "-lc10", "-lcmocka"]
    compiling.with_torch(*compiling.cuda_flags(), *sanitizers, unit, "-o", program, *link)
    assert "PASSED" in host.run(program, env={"ASAN_OPTIONS": "detect_leaks=0"}).stderr


def test_the_python_module_asks_torch_for_its_current_stream(tmp_path):
    write(tmp_path / "core/config.h", "#define IXB_HAVE_TORCH_CUDA 1\n")
    includes = [f"-I{tmp_path}", f"-isystem{sysconfig.get_path('include')}"]
    source, output = host.SOURCE / "bridge/python/operands.cpp", tmp_path / "operands.o"
    compiling.with_torch(*compiling.cuda_flags(), *includes, "-c", source, "-o", output)
    assert "c10::cuda::getCurrentCUDAStream(" in host.run("nm", "-uC", output).stdout
