"""Sound in and out: files, resampling and devices."""
