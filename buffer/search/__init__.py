"""One search, by words and by meaning. It ranks the texts that it is given, and knows no others."""
