"""Expands complex-double templates to the other precisions. See docs/templates.md."""
