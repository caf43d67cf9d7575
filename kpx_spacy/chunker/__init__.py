"""The `mlm_chunker` component: multiword units from a masked model and a few fitted weights."""
