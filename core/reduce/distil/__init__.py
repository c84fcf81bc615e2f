"""Synthetic rows, moved by gradient descent until the SVM trained on them alone fits all the training rows.

`reducer.py` is the place to start. `descent.py` takes the steps, `gradient.py` says which way, and `valid_rows.py`
keeps the rows within what the table allows.
"""
