#!/bin/sh
setsid sleep 77 &
sleep 78 &
sleep 0.3
echo left
