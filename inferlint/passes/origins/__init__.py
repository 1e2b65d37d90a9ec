"""Traces a size, a dtype or an unknown back to where it enters the net."""
