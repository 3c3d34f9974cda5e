"""The experiments of two papers, by Woodard and by Cowling and Sitte, repeated on any labelled tokens."""
