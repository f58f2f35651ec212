"""Slot extraction, and its audit against treebanks."""
