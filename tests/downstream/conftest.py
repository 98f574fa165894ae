import pytest
from support import bridges


@pytest.fixture(scope="session")
def bare(tmp_path_factory):
    """A build of the bridge on a host without SDK or torch. Leave it unchanged."""
    build = bridges.configure(tmp_path_factory.mktemp("bare"), *bridges.QUICK_BARE)
    bridges.build(build.folder)
    return build
