"""Blind tests of the vocoder: their design, their answers and their statistics."""
