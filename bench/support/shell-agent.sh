#!/bin/sh
# A stand-in for `claude` that starts in a millisecond, for where many are needed or its own time would count.
# A writing turn runs the repository's `.stand-in.sh`, whose output must be the CLI's JSON lines already.
case $1 in
  --version) echo "0.0.0 (stand-in)"; exit ;;
  auth) echo '{"loggedIn":true,"apiKeySource":"the stand-in"}'; exit ;;
esac
read -r _
echo '{"type":"system","subtype":"init","model":"stand-in","apiKeySource":"none"}'
case " $* " in
  *" --tools "*) ;;
  *) . ./.stand-in.sh; echo $$ > changed ;;
esac
printf '%s\n' '{"type":"result","subtype":"success","is_error":false,"result":"Change it.\n\nSHONIN: done","total_cost_usd":0}'
