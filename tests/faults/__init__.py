"""Faults, crashes and full disks: nothing is lost, and nothing is doubled."""
