"""How work gets done: compiling, threads, timing, size limits and the log."""
