"""Front ends: pure functions from a sound to its features."""
