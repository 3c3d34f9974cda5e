"""The sizes of input that Earmark accepts. Anything beyond them is refused at once. docs/formats.md lists them."""

LOWEST_RATE = 1_000  # Hz
HIGHEST_RATE = 768_000  # Hz
CHANNELS = 256
TOKEN_SECONDS = 600
TOKEN_SAMPLES = 120_000_000  # over all channels
TOKENS = 1_000_000
CLASSES = 1_000
TEXT_BYTES = 200_000_000
MODEL_BYTES = 2_000_000_000  # when unpacked
