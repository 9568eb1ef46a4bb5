version: 1
name: json
about: A JSON value, or several lines of them, in each message.
recognize: message
fields:
  - {name: heartbeat, type: string, size: 4, if: peek == "p" && left == 4} # ping or pong
  - {name: message, type: json, if: heartbeat == ""}
  - {name: more, type: json, repeat: end, if: left}
