"""The servers and static files of the captions, review and study pages, and the assembly of a live event."""
