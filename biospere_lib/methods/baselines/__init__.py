"""The methods that the paper compares itself with, written from their descriptions.

Each module in `BASELINES` defines a `METHOD`. The book prints the three paragraphs of its docstring:
what it is, where it departs from its source, and what its quick preset changes. All of them
receive normalised vectors, cut to the 50,000 most frequent words, and end in one shared space.
"""
