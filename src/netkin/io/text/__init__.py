"""From a file's bytes to cells, names and numbers. All other readers build on this."""
