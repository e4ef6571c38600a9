#!/bin/sh
# Unpacks the shipped jar and runs the Perl inside it.
set -e
unzip -q counts.jar -d unpacked
exec perl -I unpacked/lib unpacked/count.pl
