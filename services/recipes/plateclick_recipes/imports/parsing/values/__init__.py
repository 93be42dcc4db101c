"""Parsers for single values: cells, numbers, durations, dates, nutrition and lists."""
