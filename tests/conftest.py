import json
import subprocess
import sys

import pytest
from hypothesis import HealthCheck, settings

import imgmotif

settings.register_profile(
    "seeded",
    derandomize=True,
    deadline=None,
    max_examples=40,
    database=None,
    suppress_health_check=[HealthCheck.function_scoped_fixture, HealthCheck.too_slow],
)
settings.load_profile("seeded")


@pytest.fixture(params=imgmotif.vector_levels())
def level(request):
    """Runs a test once at each vector level that this machine has."""
    imgmotif.set_vector_level(request.param)
    yield request.param
    imgmotif.set_vector_level(imgmotif.vector_levels()[-1])


@pytest.fixture
def cli(tmp_path):
    """Runs the real command in the test's folder, and checks how it exits."""

    def run(*arguments, status=0):
        command = [sys.executable, "-m", "imgmotif", *map(str, arguments)]
        done = subprocess.run(command, cwd=tmp_path, capture_output=True, text=True, timeout=120)
        assert done.returncode == status, done.stderr
        assert "Traceback" not in done.stderr
        return done

    run.json = lambda *arguments: json.loads(run(*arguments, "--format", "json").stdout)
    return run
