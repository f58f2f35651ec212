"""A partial parser in the manner of Abney 1991: a cascade of finite-state levels."""
