"""KeyedVectors: storage, search and evaluation."""
