"""Held-out evaluation and its figures."""
