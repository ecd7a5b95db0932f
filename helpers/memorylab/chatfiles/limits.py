"""How much we are prepared to read."""

LARGEST_FILE = 4_000_000_000  # bytes on disk; a zip is mostly pictures, which are not read
LARGEST_JSON = 2_000_000_000  # bytes of JSON in all, once unzipped
LARGEST_CONVERSATION = 64_000_000  # bytes of JSON: one conversation is held in memory at a time
DEEPEST_ZIP = 2  # a zip inside a zip
