"""The ledger: every claim of the four sources, with its proof and its property."""
