"""What every layer needs: errors, limits, progress, settings, threads and safe writes."""
