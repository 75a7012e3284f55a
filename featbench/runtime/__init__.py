"""What a command runs on: worker processes, the cache and the progress bar."""
