import functools
import shutil

import pytest
from support import bridges, host, packages, projects, standins


@pytest.fixture(scope="session")
def standin():
    return standins.corex3()


@pytest.fixture(scope="session")
def folders(tmp_path_factory):
    """Gives the folder with a route's packages, whose source and build folders are gone."""

    @functools.lru_cache(maxsize=None)
    def cpack(vendor):
        folder = tmp_path_factory.mktemp("cpack")
        source = packages.unpacked_source(folder)
        options = standins.corex3().cmake_args if vendor else bridges.BARE
        env = standins.corex3().env if vendor else {}
        build = projects.Build(source, source / "build", checker=None)
        flags = packages.hardening_flags()
        build.configure(*options, *packages.PLAIN, env={**env, **flags})
        bridges.build(build.folder, env=env)
        for release in ("1", "2"):
            setting = f"CPACK_IXBRIDGE_RELEASE={release}"
            command = ["cpack", "-G", "RPM;DEB", "-D", setting, "-B", folder / release]
            host.run(*command, cwd=build.folder, env=env)
        shutil.rmtree(source)
        return folder

    @functools.lru_cache(maxsize=None)
    def native(kind, vendor, release):
        folder = tmp_path_factory.mktemp(kind)
        options = ["--with", "corex", *standins.corex3().cmake_args] if vendor else []
        env = standins.corex3().env if vendor else {}
        packages.run_build(kind, folder, "--release", release, *options, env=env)
        return folder

    def folder_of(route, vendor=False, release="1"):
        if route.startswith("cpack"):
            return cpack(vendor) / release
        return native(route, vendor, release)

    return folder_of


@pytest.fixture(scope="session")
def first_release(tmp_path_factory):
    """Gives the folder with the packages of 0.1.0. They are kept between runs."""

    def folder_of(kind, vendor):
        standin = standins.corex3()
        with host.shared_folder(f"0.1.0-{kind}-{standin.prefix.name * vendor}") as folder:
            if not list(folder.glob(f"*.{kind}")):
                source = projects.released_source(tmp_path_factory.mktemp("0.1.0"), "0.1.0")
                # Its kernels need a function that the stand-in's runtime lacks, and are left out.
                options = ["--with", "corex", *standin.cmake_args] if vendor else []
                # Its spec needs bash.
                projects.write(source / "dist/.rpmmacros", "%_buildshell /bin/bash\n")
                env = {**(standin.env if vendor else {}), "HOME": source / "dist"}
                packages.run_build(kind, folder, *options, source=source, env=env)
        return folder

    return folder_of
