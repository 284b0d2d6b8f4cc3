"""The paper's measures that need NumPy: Spearman's rho, and the appearance of cells."""
