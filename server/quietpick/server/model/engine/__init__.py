"""The kernel that sums over co-raters, and the blocks and pruning around it."""
