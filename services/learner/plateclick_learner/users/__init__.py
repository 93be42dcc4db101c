"""What is known of a user: settings, events and quiz answers. `context` is the entry point."""
