"""Cosine search. Its code is compiled as part of the kernel."""
