"""The icon, the style sheet and other files that ship with Earmark."""
