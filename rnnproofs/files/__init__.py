"""Series and model files, in and out."""

from rnnproofs.files.reading import read_model
from rnnproofs.files.saved import load_saved, save_model

__all__ = ["load_saved", "read_model", "save_model"]
