"""Splitters cut a body into the blocks of its records. One file for each format."""
