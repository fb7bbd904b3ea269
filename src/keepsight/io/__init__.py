"""Frames and box files, in and out."""
