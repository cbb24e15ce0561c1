"""Individual networks from one measurement a person."""
