"""The product's version, which the package and `--version` both read."""

VERSION = "0.3.0"
