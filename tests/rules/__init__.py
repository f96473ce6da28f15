"""Tests of the rules alone, and a generator of commands that other tests may use."""
