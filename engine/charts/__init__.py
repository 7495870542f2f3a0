"""Plotly figures, and the colours that they share with the pages."""
