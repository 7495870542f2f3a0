"""The dashboard's pages. Each file here is a page; `widgets` holds what they share."""
