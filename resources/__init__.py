"""The icon, the style sheet and the page templates."""
