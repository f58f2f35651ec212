"""The study of Surtani and Paul 2012."""
