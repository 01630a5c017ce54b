"""The methods that the paper compares itself with, written from their descriptions.

Each module defines a `METHOD`, and its docstring says where it departs from its source. All of
them receive normalised vectors, cut to the 50,000 most frequent words, and end in one shared space.
"""
