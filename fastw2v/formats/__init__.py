"""Files to and from keys, arrays and metadata."""
