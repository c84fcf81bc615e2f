"""CSV, TSV and spreadsheet files, as people save them."""
