"""Reading a file of any size, or a folder of files, a piece at a time.

    sizes ──> is it too large to read whole?
    spans ──> text (CSV, ARFF) ─┬─> sample: rows from all over, which settle the columns and the import questions
              parquet ──────────┘      └─> schema: reads each piece in the sample's terms, or says which line differs

The ordinary readers do the reading. A piece is their input as a small file of its own: the header, then its lines.
"""
