"""Words, spans, and every rule about them. No model and no file is involved."""
