"""Reading the files that users bring. Needs the `app` extra."""
