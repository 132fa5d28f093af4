"""What the app knows, in plain classes that need no screen."""
