#!/usr/bin/env bash
# Notes the most seconds that timeout allows a command. With MOCK_LIMIT it allows that many instead.
case $1 in
--kill-after=*) echo $(($2 + ${1#*=})) ;;
--signal=KILL) echo "$2" ;;
*) echo 1000000 ;; # the command may ignore the signal
esac >>"$MOCK_FOLDER/limits"
exec "$MOCK_REAL_TIMEOUT" "$1" "${MOCK_LIMIT:-$2}" "${@:3}"
