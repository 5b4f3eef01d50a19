"""Changes one text at a time: evens out its style, and masks or rewrites its words."""
