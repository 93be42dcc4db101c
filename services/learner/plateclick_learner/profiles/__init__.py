"""Taste profiles: a user's affinities for ingredients, cuisines and traits."""
