"""Training, the model and its file, confidence, and the registry of methods."""
