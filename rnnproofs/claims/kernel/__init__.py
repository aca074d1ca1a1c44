"""The trusted proof kernel. It imports z3 and the standard library, and no other room."""
