"""Sizes past which Earmark refuses at once. docs/formats.md states them."""

LOWEST_RATE = 1_000
HIGHEST_RATE = 768_000
CHANNELS = 256
TOKEN_SECONDS = 600
TOKEN_SAMPLES = 120_000_000  # over all channels
TOKENS = 1_000_000
CLASSES = 1_000
TEXT_BYTES = 200_000_000
MODEL_BYTES = 2_000_000_000
