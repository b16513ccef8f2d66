"""Tables and sheets: CSV, Excel, data frames and Markdown notes."""
