"""The Vocoder page: hearing what the model keeps, and testing that blind."""
