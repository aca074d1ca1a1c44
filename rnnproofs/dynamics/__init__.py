"""Searching for fixed points, cycles and fates. Nothing here is trusted: the checkers decide."""
