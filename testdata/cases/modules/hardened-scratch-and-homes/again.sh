#!/bin/sh
[ "$1" = again ] || exec "$0" again
echo twice
