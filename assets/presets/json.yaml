version: 1
name: json
about: A JSON value in each message.
recognize: message
fields:
  - {name: message, type: json}
