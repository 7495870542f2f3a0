"""The parts of the Simulate page that Streamlit draws around the player."""
