"""Quiz state, question selection and statistics."""
