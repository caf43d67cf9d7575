"""Reading a finished run: its tables and concordances."""
