"""Signal processing: frames, LPC, distortion measures, spectra and event detection."""
