"""The same as `fdtn export`."""

import sys

from fdtn_tf.cli import main

if __name__ == "__main__":
    sys.exit(main(["export", *sys.argv[1:]]))
