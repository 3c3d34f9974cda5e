"""What runs, comparisons and studies show, and that as HTML and CSV."""
