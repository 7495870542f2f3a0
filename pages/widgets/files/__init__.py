"""The Files page: importing the files that people have, and exporting what they tuned."""
