"""Small trainable heads that find phrases in one unmasked pass of an encoder."""
