"""What some methods know beside the document: other texts, topics, citations or a graph."""
