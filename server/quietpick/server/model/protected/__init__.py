"""From the noisy sums of a protected build to a model. No rating comes here."""
