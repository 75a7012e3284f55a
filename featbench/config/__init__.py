"""From YAML to typed settings to rows."""
