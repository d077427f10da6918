# Finds the CUDA toolkit, if there is one.
