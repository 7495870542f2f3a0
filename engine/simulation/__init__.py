"""The clock, the cluster's state and the event log. Policies decide; this package acts."""
