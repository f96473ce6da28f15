"""The exports that are not pages."""
