"""The parts of `features.py`. Each has a `run`, which times its features once, at the scale of a `Stopwatch`."""
