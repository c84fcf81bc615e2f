"""The explorer. It shows and asks; all arithmetic is in `core`."""
