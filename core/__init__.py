"""Every algorithm, file format and report. Nothing here imports Qt."""
