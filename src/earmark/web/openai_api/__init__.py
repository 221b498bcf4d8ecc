"""OpenAI's transcription API, as `earmark serve` offers it."""
