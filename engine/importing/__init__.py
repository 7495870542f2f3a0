"""From the files that people have to one scenario that runs, with a report."""
