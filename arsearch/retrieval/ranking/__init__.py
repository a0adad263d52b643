"""The formulas, and the kernel that finds the best documents by them."""
