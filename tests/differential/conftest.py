"""These tests call the real `ray` package in process. They start no cluster and open no socket."""

import logging
import os

import pytest

# Ray reads both as it is imported. Without the first it probes a public address to learn its own.
os.environ["RAY_ENABLE_WINDOWS_OR_OSX_CLUSTER"] = "0"
os.environ["RAY_USAGE_STATS_ENABLED"] = "0"


@pytest.fixture(autouse=True)
def _quiet_ray():
    logging.disable(logging.CRITICAL)
    yield
    logging.disable(logging.NOTSET)
