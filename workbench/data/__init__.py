"""Reading and writing tables, gold labels and public data sets."""
