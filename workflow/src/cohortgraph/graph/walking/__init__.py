"""Random walks, and the vectors that are learnt from them."""
