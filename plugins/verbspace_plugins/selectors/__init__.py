"""Feature selectors (Joanis 2002, chapter 4). Each is fitted inside the fold."""
