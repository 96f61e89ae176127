#!/bin/sh
sleep 77 >/dev/null 2>&1 &
setsid sleep 78 &
sleep 0.3
echo left
exit 3
