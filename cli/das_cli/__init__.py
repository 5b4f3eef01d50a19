"""The `das` command. Its flags and output are public, and this package is not."""
