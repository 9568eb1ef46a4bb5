version: 1
name: msgpack
about: A MessagePack value in each message.
recognize: message
fields:
  - {name: message, type: msgpack}
