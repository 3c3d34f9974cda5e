"""Earmark without a window: everything here runs from a script or a notebook."""
