"""Reducing, training and predicting on more rows than memory holds. docs/large-files.md is the manual.

    large_file   one pass: each piece is read, edited and given to a job, on `workers`, and the results come in order
    summary      the first pass: exact class totals, and a random sample of each class (`reservoir`), less `held_out`
    reducing     the ordinary pipeline on the summary, after a second pass if the method needs one, as `cover` does
    predicting   a pass that writes as it goes
    extending    a new file, put in the terms of an `earlier` reduction or model, and joined with it by `additions`

Random choices depend only on the seed and a row's place in its piece, and pieces only on the file. So threads and
clusters of any size give the same rows.
"""
