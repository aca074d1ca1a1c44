"""Views of a result. `<command>.describe` builds a Document, and the renderers show it."""
