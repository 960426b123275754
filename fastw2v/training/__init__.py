"""The policy of training. The arithmetic is in the kernel."""
