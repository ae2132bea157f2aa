"""Splitters cut a body into the blocks of its records. One file for each format.

`choice.BodySplitter` picks the one that fits a response.
"""
