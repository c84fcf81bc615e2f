"""ARFF as Weka reads it: liac-arff's quoting, with the rest of the format filled in."""
