"""The three ranked lists, and the filters that they share."""
