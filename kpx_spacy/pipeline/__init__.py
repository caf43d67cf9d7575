"""The spaCy components. Docs hold plain arrays; extensions are views of them."""
