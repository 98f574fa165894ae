"""--host: plug-ins, against a real program that opens them."""

import pytest
from bridgecheck.lab import BESIDE, GIVES, OLD_TAGS, TAKES
from support import elf_writer

HOST = """
#include <dlfcn.h>
int napi_call(void) { return 1; }
__attribute__((visibility("hidden"))) int kept_back(void) { return 2; }
int main(int count, char **words) { return !dlopen(words[1], RTLD_NOW); }
"""


@pytest.fixture
def host(lab):
    lab.build("bin/libruntime.so", GIVES)
    return lab.build("bin/host", HOST, "-rdynamic", "-Lbin", "-lruntime", "-ldl", BESIDE, OLD_TAGS)


def judge(lab, host, source, *flags):
    plugin = lab.build("plugin.node", source, "-shared", "-fPIC", *flags)
    answer = lab.verify("--host", host, plugin)
    assert answer["ok"] == (lab.run(plugin, tool=host).returncode == 0), answer["findings"]
    return answer


def calling(name):
    return f"int {name}(void); int init(void) {{ return {name}(); }}"


def test_the_host_supplies_symbols_libraries_and_its_rpath(lab, host):
    lab.build("bin/libextra.so", "int extra(void) { return 0; }")
    assert judge(lab, host, calling("extra"), "-Lbin", "-lextra")["ok"]
    assert judge(lab, host, TAKES)["ok"]
    assert judge(lab, host, calling("napi_call"))["ok"]
    assert "--host" in lab.verify("plugin.node").only("undefined-symbol/host")["hint"]
    lab.env["PATH"] = host.parent
    answer = lab.verify("--host", "host", "--load", "plugin.node")
    assert answer["ok"] and answer.only("skipped/host", "warning")


def test_what_the_host_lacks_or_hides_fails(lab, host):
    assert (
        judge(lab, host, calling("napi_calls")).only("undefined-symbol/absent")["offered"]
        == "napi_call"
    )
    judge(lab, host, calling("kept_back")).only("undefined-symbol/hidden")
    foreign = elf_writer.write(lab / "foreign.node", machine=elf_writer.S390X)
    lab.verify("--host", host, foreign).only("load-failed/wrong-arch")


def test_a_host_that_is_no_program_is_refused(lab, host):
    lab.write("wrapper", "#!/bin/sh\n")
    for name, says in [
        ("./wrapper", "script"),
        ("bin/libruntime.so", "--preload"),
        ("./none", "no such"),
    ]:
        assert says in lab.verify("--host", name, host).only("usage/path")["message"]
    lab.verify("--host", host, "--import", host).only("usage/arguments")
