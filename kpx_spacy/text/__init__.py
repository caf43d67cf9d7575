"""Words, spans, and every rule about them. No model is involved."""
