"""Candidates for new LFs and lexicon entries, mined from the texts of train."""
