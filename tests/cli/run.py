"""Runs one module of tests: run.py MODULE WEFFT LAUNCHER... RANK_COUNT_FLAG."""

import sys
import unittest

SKIPPED = 77

result = unittest.main(sys.argv[1], argv=sys.argv[:1], exit=False, verbosity=2).result
if not result.wasSuccessful() or result.testsRun == 0:
    sys.exit(1)
sys.exit(SKIPPED if len(result.skipped) == result.testsRun else 0)
