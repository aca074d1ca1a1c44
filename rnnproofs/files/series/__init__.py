"""Reading a time series as people have it, and saying what was read."""

from rnnproofs.files.series.reading import Columns, Series, read_series

__all__ = ["Columns", "Series", "read_series"]
