"""DW: the dynamic weighting that Merz proposes in Section 8. The method is ours."""
