import pytest

from tests.kubernetes_cluster.control_plane import ControlPlane, check_programs


@pytest.fixture(scope="module")
def control_plane(tmp_path_factory):
    """An empty cluster. Each module starts the scheduler itself, with the configuration that it needs."""
    check_programs()
    with ControlPlane(tmp_path_factory.mktemp("kubernetes")) as plane:
        plane.start_api_server()
        yield plane
