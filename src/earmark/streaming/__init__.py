"""Live captions: reading audio as it comes, recognising it pass by pass, and showing and saving the words."""
