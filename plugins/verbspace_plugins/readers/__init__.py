"""Readers of corpora and label sheets."""
