"""Co-occurrence counts, and the tiles that GloVe trains on."""
