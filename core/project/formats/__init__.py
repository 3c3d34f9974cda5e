"""Text formats that other programs share with Earmark."""
