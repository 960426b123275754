"""The rows of vector files."""
