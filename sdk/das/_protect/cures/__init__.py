"""The cures. A new one is a file in this folder, and a row of `table.CURES`."""
