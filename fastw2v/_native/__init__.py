"""Compiled loops: arrays in, arrays out. They see no model and no setting."""
