"""Packs a folder of the lab with each format's own tool, and with the checksums of that format."""

import base64
import hashlib
import json
import re
import shutil
import zipfile

from support.host import need_program, run

CONTROL = "Package: {name}\nVersion: {version}\nArchitecture: all\nMaintainer: p\nDescription: p\n"
SPEC = """Name: {name}
Version: {version}
Release: 1
Summary: p
License: none
AutoReqProv: no
{fields}
%define __spec_install_post true
%define _build_id_links none
%description
%install
cp -a {folder}/. %{{buildroot}}
{scripts}
%files
{files}
"""


def files_in(folder):
    paths = (path for path in sorted(folder.rglob("*")) if path.is_symlink() or path.is_file())
    return {str(path.relative_to(folder)): path for path in paths}


def digests(folder, algorithm):
    files = files_in(folder).items()
    return {n: hashlib.new(algorithm, p.read_bytes()) for n, p in files if not p.is_symlink()}


def zipped(path, folder, more=()):
    with zipfile.ZipFile(path, "w", zipfile.ZIP_DEFLATED) as archive:
        for file in sorted(folder.rglob("*")):
            archive.write(file, file.relative_to(folder))
        for name, text in dict(more).items():
            archive.writestr(name, text)


def pack_deb(folder, path, name, version, ldconfig=False, fields="", control=(), options=()):
    sums = "".join(f"{sum.hexdigest()}  {n}\n" for n, sum in digests(folder, "md5").items())
    texts = {"control": CONTROL.format(name=name, version=version) + fields, "md5sums": sums}
    if ldconfig:
        texts["triggers"] = "activate-noawait ldconfig\n"
    (folder / "DEBIAN").mkdir(0o755)
    for file, text in {**texts, **dict(control)}.items():
        (folder / "DEBIAN" / file).write_text(text)
        (folder / "DEBIAN" / file).chmod(0o755 if text.startswith("#!") else 0o644)
    run(need_program("dpkg-deb"), "-z1", *options, "-b", folder, path)
    shutil.rmtree(folder / "DEBIAN")


def pack_rpm(folder, path, name, version, ldconfig=False, fields="", scripts="", options=()):
    spec = path.with_name("p.spec")
    scripts += "%post -p /sbin/ldconfig\n" * ldconfig
    files = "\n".join(f'"/{file}"' for file in files_in(folder))
    words = {"name": name, "version": version, "fields": fields, "scripts": scripts}
    spec.write_text(SPEC.format(folder=folder, files=files, **words))
    top = path.parent
    places = [f"-D_topdir {top / 'rpm'}", f"-D_rpmdir {top}", f"-D_rpmfilename {path.name}"]
    run(need_program("rpmbuild"), "-bb", *places, *options, spec, env={"HOME": top})


def pack_wheel(folder, path, name, version):
    info = f"{name}-{version}.dist-info"
    rows = [
        f"{file},sha256={base64.urlsafe_b64encode(sum.digest()).decode().rstrip('=')},"
        for file, sum in digests(folder, "sha256").items()
    ]
    about = {
        f"{info}/METADATA": f"Metadata-Version: 2.1\nName: {name}\nVersion: {version}\n",
        f"{info}/WHEEL": "Wheel-Version: 1.0\nRoot-Is-Purelib: false\n",
    }
    rows += [f"{file},," for file in (*about, f"{info}/RECORD")]
    zipped(path, folder, {**about, f"{info}/RECORD": "\r\n".join(rows)})


def pack_conda(folder, path, name, version):
    parts, info = path.with_name("conda-parts"), path.with_name("conda-info") / "info"
    shutil.rmtree(parts, ignore_errors=True)
    parts.mkdir()
    info.mkdir(parents=True, exist_ok=True)
    sums = digests(folder, "sha256").items()
    paths = [{"_path": file, "sha256": sum.hexdigest()} for file, sum in sums]
    (info / "paths.json").write_text(json.dumps({"paths": paths}))
    (info / "index.json").write_text(json.dumps({"name": name, "version": version}))
    if path.suffix == ".bz2":
        run("tar", "-cjf", path, "-C", info.parent, "info", "-C", folder, ".")
        return
    for part, source in ("pkg", folder), ("info", info.parent):
        inner = parts / f"{part}-{name}-{version}-0.tar.zst"
        run("tar", "-I", need_program("zstd"), "-cf", inner, "-C", source, ".")
    zipped(path, parts, {"metadata.json": "{}"})


PACKERS = {
    ".deb": pack_deb,
    ".rpm": pack_rpm,
    ".whl": pack_wheel,
    ".conda": pack_conda,
    ".bz2": pack_conda,
}


def pack(lab, tree, file, **options):
    """The package's name and version are the first two words of `file`, such as p-2.deb."""
    folder, path = lab / tree, lab / file
    name, version = re.match(r"([A-Za-z]+)(?:-(\d+))?", path.name).groups("1")
    if path.suffix in PACKERS:
        PACKERS[path.suffix](folder, path, name, version, **options)
    else:
        run("tar", "-caf", path, "-C", folder, ".")
    return file
