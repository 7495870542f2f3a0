import pytest

from engine.systems.vertex.node_ceiling import ceiling, smallest_start

LARGEST = [1, 2, 4, 8, 16, 32, 48, 64, 112, 128, 240, 256, 496, 512, 1008, 1024, 2032, 2048]
BANDS = list(zip([1, *(size + 1 for size in LARGEST)], LARGEST, strict=False))


@pytest.mark.parametrize(("first", "last"), BANDS)
def test_every_size_in_a_band_reaches_its_top_and_is_reached_from_its_bottom(first, last):
    assert {(smallest_start(size), ceiling(size)) for size in range(first, last + 1)} == {(first, last)}
