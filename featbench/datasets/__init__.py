"""Finding, decoding and generating samples."""
