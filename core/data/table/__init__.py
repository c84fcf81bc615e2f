"""Tables as people save them: delimited text, workbooks, Parquet, and the files of statistics packages.

Every format becomes the same columns of text, so the same table gives the same result however it was saved:

    delimited, workbook -> header, grid (subheaders, totals) -+
    parquet, statistical -------------------------------------+-> inference -> reader

`inference` surveys each column, and hands it to `labels`, `quantities` or `moments`.
"""
