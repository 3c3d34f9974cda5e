"""Kernel ridge regression, with exact held-out predictions."""
