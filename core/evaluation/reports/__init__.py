"""Reports of runs, comparisons and studies, and their saving as HTML and CSV."""
