"""The classic similarities, such as cosine and Pearson, as formulas over sums of co-raters."""
