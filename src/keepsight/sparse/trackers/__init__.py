"""A module for each tracker, named as `create` names it."""
