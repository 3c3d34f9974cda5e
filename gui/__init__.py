"""The window. It holds no mathematics and no file format."""
