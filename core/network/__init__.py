"""A small convolutional network over time and frequency, and its training, in numpy."""
