"""The reverse proxy: its route table, and the checks on request paths and bodies."""
