"""Sparse counts, their weighting and their factorisation. SciPy is imported on use."""
