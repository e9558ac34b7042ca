"""Who named what, matching, aligning a transcription, and reading a line."""
