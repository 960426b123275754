"""What every layer needs: files, threads, progress, errors, limits and the machine."""
