"""The rules that every operation shares: argument checks, dtypes, geometry and rounding."""
