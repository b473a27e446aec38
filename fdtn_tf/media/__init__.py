"""Videos, GIFs, frame folders and `.npy` files, in and out."""
