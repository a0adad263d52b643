"""Text into a tree, and the tree, resolved once against a snapshot, into a plan."""
