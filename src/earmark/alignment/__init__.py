"""Giving times to a transcript that someone typed."""
