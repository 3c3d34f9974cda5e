"""The project on disk, its undoable edits, and the ways in and out of it."""
