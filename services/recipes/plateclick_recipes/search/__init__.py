"""The recipes service's part of a search: keyword matching and query encoding. The learner ranks the results."""
