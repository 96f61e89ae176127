#!/bin/sh
echo script >/etc/script
