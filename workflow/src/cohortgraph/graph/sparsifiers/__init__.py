"""Steps that choose edges."""
