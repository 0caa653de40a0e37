from pathlib import Path

from tests.released.surface import surface


def test_the_public_surface_only_grows_and_on_purpose(model):
    promised, found = set(Path(__file__).with_name("surface.txt").read_text("utf-8").splitlines()), set(surface())
    assert not promised - found, "Programs may rely on these. Bring them back."
    assert not found - promised, "These would be public for good. Make them private, or see surface.py."
