"""The two papers, repeated on any tokens."""
