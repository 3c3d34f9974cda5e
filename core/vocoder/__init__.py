"""The LPC/VQ vocoder and its bit stream."""
