"""--host on real modules of perl, PostgreSQL and node, against those programs."""

import shutil

from bridgecheck import fetched
from support.host import need_program, run

PERL_OPENS = "use DynaLoader; DynaLoader::dl_load_file($ARGV[0]) or die DynaLoader::dl_error()"
# Opens each file in a copy of the program, before that program starts.
OPENS_IN_HOST = """
#include <dlfcn.h>
#include <stdio.h>
#include <stdlib.h>
#include <unistd.h>
__attribute__((constructor)) static void open_it(void) {
    if (!dlopen(getenv("PLUGIN"), RTLD_NOW)) { fputs(dlerror(), stderr); _exit(1); }
    _exit(0);
}
"""


def break_import(lab, module, name):
    """A copy that imports a name which no program has, as a build for another release does."""
    content = module.read_bytes()
    old, new = b"\0" + name.encode() + b"\0", b"\0" + name[:-1].encode() + b"X\0"
    assert old in content
    return lab.write(f"broken/{module.name}", content.replace(old, new))


def verdicts(lab, host, folder):
    return {file["path"]: file["ok"] for file in lab.verify("--host", host, folder)["files"]}


def test_perl(lab):
    perl = need_program("perl")
    folder = run(perl, "-MConfig", "-e", "print $Config{archlib}").stdout + "/auto"
    lab.env["PERL_DL_NONLAZY"] = "1"
    ours = verdicts(lab, "perl", folder)
    assert len(ours) > 40 and all(ours.values())
    assert all(lab.run("-e", PERL_OPENS, path, tool=perl).returncode == 0 for path in ours)
    assert not any(file["ok"] for file in lab.verify(folder)["files"])
    broken = break_import(lab, lab / f"{folder}/Cwd/Cwd.so", "Perl_xs_handshake")
    assert lab.run("-e", PERL_OPENS, broken, tool=perl).returncode
    assert lab.verify("--host", perl, broken).subjects("undefined-symbol") == ["Perl_xs_handshakX"]
    print(f"\nperl: {len(ours)} modules pass, and a broken one fails")


def test_postgresql(lab):
    depends = run("apt-cache", "depends", "postgresql").stdout.split()
    name = next(word for word in depends if word.startswith("postgresql-"))
    home = next(fetched.unpacked(fetched.deb(name), lab / "pg").glob("usr/lib/postgresql/*"))
    postgres, opener = home / "bin/postgres", lab.build("libopens.so", OPENS_IN_HOST, "-ldl")

    def opens(path):
        env = {"LD_PRELOAD": opener, "PLUGIN": path, "LD_LIBRARY_PATH": None}
        return run(postgres, "--version", env=env, check=False).returncode == 0

    ours = verdicts(lab, postgres, home / "lib")
    ours = {path: ok for path, ok in ours.items() if path.endswith(".so")}
    assert ours == {path: opens(path) for path in ours} and sum(ours.values()) > 70
    broken = break_import(lab, home / "lib/hstore.so", "errfinish")
    assert not opens(broken)
    assert lab.verify("--host", postgres, broken).subjects("undefined-symbol") == ["errfinisX"]
    packed = lab.verify("--host", f"/{postgres.relative_to(lab / 'pg')}", fetched.deb(name))
    assert sum(f["ok"] and f["path"].endswith(".so") for f in packed["files"]) == sum(ours.values())
    print(f"\npostgres: {sum(ours.values())} of {len(ours)} modules pass, as they load")


def test_node(lab):
    node = run(need_program("node"), "-p", "process.execPath").stdout.strip()
    platform = run(node, "-p", "`${process.platform}-${process.arch}`").stdout.strip()
    package = fetched.npm("bufferutil@4.3.0")
    (addon,) = fetched.unpacked(package, lab / "npm").glob(f"package/prebuilds/{platform}/*.node")
    broken = break_import(lab, addon, "napi_get_buffer_info")
    lab.env["LD_BIND_NOW"] = "1"
    for path, loads in ((addon, True), (broken, False)):
        script = "process.dlopen({exports: {}}, process.argv[1], os.constants.dlopen.RTLD_NOW)"
        assert (lab.run("-e", script, path, tool=node).returncode == 0) == loads
        assert lab.verify("--host", node, path)["ok"] == loads
    shutil.copy(package, lab / "addon.tgz")
    files = lab.verify("--host", node, "addon.tgz")["files"]
    assert [file["path"] for file in files if file["ok"]] == [
        f"addon.tgz!/{addon.relative_to(lab / 'npm')}"
    ]
