"""The book's figures and tables. Whatever a word holds, it is shown as text."""

from .charts import Points, bars, curves, far_apart, lines, panels, scatter, strips
from .films import bar_film, cloud_film, heatmap_film, pair_film
from .overview import diagram
from .prose import library_code, say, say_recorded, table
from .setting import describe
