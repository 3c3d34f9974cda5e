"""Blind listening tests: their design, their answers and their statistics."""
