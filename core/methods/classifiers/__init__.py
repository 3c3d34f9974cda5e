"""Classifiers: from features to a score for each class. Each has a file of its own."""
