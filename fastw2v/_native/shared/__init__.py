"""Declarations that several native modules use: vector primitives, buffers and random numbers."""
