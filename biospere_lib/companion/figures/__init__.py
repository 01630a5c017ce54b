"""The book's figures, tables and sentences. Whatever a word holds, it is shown as text."""

from .charts import Points, bars, curves, heatmaps, lines, movie, panels, scatter, strips
from .prose import say, say_recorded, table
