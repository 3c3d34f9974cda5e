"""The Live page: classifying sound as it arrives, and scanning files."""
