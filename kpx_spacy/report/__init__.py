"""Pages and exports made from results."""
