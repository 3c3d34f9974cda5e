"""Blocks of audio as they arrive: recording, live classification and the scanning of long files."""
