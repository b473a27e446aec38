"""`python -m fdtn_tf` is the `fdtn` command."""

import sys

from fdtn_tf.cli import main

sys.exit(main())
