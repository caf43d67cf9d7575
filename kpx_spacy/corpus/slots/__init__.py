"""What the slots of a pattern or idiom allow: their fillers, and what a model makes of them."""
