"""Makes a subject of each optimizer and scheduler in a module, for `ratecheck audit`. See docs/audit.md."""
