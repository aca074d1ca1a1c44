"""What the public functions return: frozen data, of which every output is a view."""
