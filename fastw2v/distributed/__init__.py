"""Training on a Ray cluster. docs/cluster.md says when that pays."""

from .driver import train

__all__ = ["train"]
