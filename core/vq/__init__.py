"""Vector quantisation of LPC frames."""
