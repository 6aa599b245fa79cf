"""The commands under `pywire tf`, a module for each. `models` has the options that they share."""
