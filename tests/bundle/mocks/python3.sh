#!/usr/bin/env bash
# Stands in for a python3 whose packages are in $MOCK_FOLDER/site, asked for a package's file.
file=$MOCK_FOLDER/site/${3//.//}/$4
[[ $1 == -c && -f $file ]] && echo "$file"
