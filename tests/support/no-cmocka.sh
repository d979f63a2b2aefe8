#!/bin/bash
# Stands in for the unit tests when they cannot be built, so that their absence shows.
echo "skipped: the unit tests need cmocka; install it and run configure again" >&2
exit 77
