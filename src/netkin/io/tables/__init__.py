"""Tables with a header, in any format, and what surveys and tables of subjects share."""
