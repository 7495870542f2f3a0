"""The Backtest tab of the Compare page."""
