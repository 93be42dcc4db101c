"""Scoring from event histories: the blend, collaborative filtering and diversity reranking."""
