"""PBE proposes sets of columns; here a real model is trained on them, and decides. Ours."""
