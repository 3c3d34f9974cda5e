"""Tokens in memory, their groups and splits, and the feature cache."""
