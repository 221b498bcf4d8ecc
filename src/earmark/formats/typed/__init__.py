"""Transcripts as people type them, with or without names and time stamps."""
