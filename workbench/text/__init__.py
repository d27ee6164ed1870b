"""Texts, their tokens and normal forms, with offsets into the original."""
