#!/bin/sh
for stream in 0 1 2; do
  if [ -t $stream ]; then echo "$stream is a terminal"; else echo "$stream is none"; fi
done
echo complaint >&2
[ -t 1 ] && echo "$TERM" >/dev/tty
printf 'unended'
