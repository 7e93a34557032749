"""What `--out FOLDER` writes: tables, figures, the JSON and one HTML report."""
