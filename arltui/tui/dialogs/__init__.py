"""The three kinds of question that the app asks, and its help."""
