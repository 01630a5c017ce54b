"""What only the book needs: its examples, figures, notebook runner and sweeps."""
