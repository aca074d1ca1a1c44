"""Series and model files, in and out."""

from rnnproofs.files.reading import read_model
from rnnproofs.files.saved import load_saved, save_model
from rnnproofs.files.series import Series, read_series

__all__ = ["Series", "load_saved", "read_model", "read_series", "save_model"]
