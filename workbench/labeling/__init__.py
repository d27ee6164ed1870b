"""Labeling functions (LFs): their kinds, files, votes and statistics."""
