#!/bin/sh
echo scripted
read -r line
echo "x"
while read -r line; do :; done
