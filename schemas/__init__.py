"""The data and its formats. Nothing here talks to the outside world."""
