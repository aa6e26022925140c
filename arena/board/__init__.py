"""Pictures of a position: a state becomes a frame, a frame shapes, and shapes SVG or pixels."""
