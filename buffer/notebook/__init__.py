"""`%load_ext fabulog`, and the `%%fabulog` cell of IPython and Jupyter."""
