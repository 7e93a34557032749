"""The bias-corrected sF, and what it means."""
