"""The learning and ranking algorithms, with no HTTP and no SQL. A recipe is a row of a feature matrix."""
