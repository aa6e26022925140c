"""What all pages share: templates, styles, scripts and the local server."""
