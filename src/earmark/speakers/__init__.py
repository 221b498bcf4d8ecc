"""Telling who speaks, from features that the recogniser's encoder computes anyway."""
