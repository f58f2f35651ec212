"""Class discovery, for languages and domains that have no labels."""
