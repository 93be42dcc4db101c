"""Parses ingredient lines and titles into mentions of foods."""
