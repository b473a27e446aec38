"""The same as `fdtn train`."""

import sys

from fdtn_tf.cli import main

if __name__ == "__main__":
    sys.exit(main(["train", *sys.argv[1:]]))
